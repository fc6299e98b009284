"""Answers that every route gives in the same way."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse

from retrieval import views
from retrieval.words import LANGUAGES, Message

_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    429: "too_many_requests",
    503: "unavailable",
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; font-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}


def json_error(status: int, cause: Message, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": _CODES.get(status, "internal"), "message": cause.text()}, status, headers)


def language_of(request: HTTPConnection) -> str:
    wanted = (request.query_params.get("lang") or request.headers.get("accept-language", ""))[:2].lower()
    return wanted if wanted in LANGUAGES else "en"


def page(request: HTTPConnection, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(views.render(template, language_of(request), **values), status, _PAGE_HEADERS)


def address_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


async def form_of(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))
