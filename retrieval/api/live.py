"""The live search over HTTP, mounted at /api."""

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from retrieval.api.document import MAX_BODY, SearchRequest, openapi_document
from retrieval.api.responses import json_error
from retrieval.errors import NotFoundError, RetrievalError, UnavailableError
from retrieval.services.testing import live_search
from retrieval.services.warmup import warm_up
from retrieval.services.workspaces import open_workspace
from retrieval.words import message


async def _search(request: Request) -> Response:
    body = b""
    async for chunk in request.stream():  # Starlette's own limit does not answer in JSON.
        if len(body := body + chunk) > MAX_BODY:
            return json_error(413, message("api.too_large", limit=MAX_BODY))
    try:
        asked = SearchRequest.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise RetrievalError("api.bad_body", field=next(iter(first["loc"]), "body"), detail=first["msg"]) from error
    return await run_in_threadpool(_answer, asked)


def _answer(asked: SearchRequest) -> Response:
    answer = live_search(open_workspace(asked.workspace), asked.query, asked.agent, asked.tool)
    return JSONResponse(answer.result().to_json())


def _health(request: Request) -> Response:
    workspace = open_workspace(request.query_params.get("workspace"))
    agent = request.query_params.get("agent")
    warming = warm_up(workspace, workspace.agents.named(agent).name if agent else "")
    state = "failed" if warming.failure else warming.stage if warming.busy else "ready"
    return JSONResponse({"ready": state == "ready", "model": state}, 200 if state == "ready" else 503)


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, RetrievalError):
        return json_error({NotFoundError: 404, UnavailableError: 503}.get(type(error), 400), error.message)
    if isinstance(error, HTTPException):
        return json_error(error.status_code, message("api.no_route"), error.headers)
    return json_error(500, message("api.unexpected"))


live_api = Starlette(
    routes=[
        Route("/v1/search", _search, methods=["POST"]),
        Route("/v1/health", _health),
        Route("/v1/openapi.json", lambda _: JSONResponse(openapi_document())),
    ],
    exception_handlers=dict.fromkeys([RetrievalError, HTTPException, Exception], _failure),
)
