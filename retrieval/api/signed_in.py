"""Serving a browser that has signed in, so that nothing outlasts the sign-in."""

from collections.abc import Awaitable, Callable

import anyio
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from retrieval.errors import UnavailableError

_CHECK_EVERY = 1  # Seconds.
_POLICY_VIOLATION = 1008


class SignedIn:
    def __init__(self, app: ASGIApp, holds: Callable[[], Awaitable[bool]]) -> None:
        self._app, self._holds = app, holds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._stream(scope, receive, send)
            return

        async def send_unstored(message: Message) -> None:
            """Back would otherwise show the page again. Streamlit's own scripts hold nothing of the owner's."""
            if message["type"] == "http.response.start" and not scope["path"].startswith("/static/"):
                MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        await self._app(scope, receive, send_unstored)

    async def _stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Checked before each message is acted on, and while the tab is idle."""
        closed = False

        async def receive_while_signed_in() -> Message:
            nonlocal closed
            while not closed:
                message = None
                with anyio.move_on_after(_CHECK_EVERY):
                    message = await receive()
                if message and message["type"] != "websocket.receive":
                    return message
                if closed := await self._has_ended():
                    await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                elif message:
                    return message
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        async def send_until_closed(message: Message) -> None:
            if not closed:
                await send(message)

        await self._app(scope, receive_while_signed_in, send_until_closed)

    async def _has_ended(self) -> bool:
        try:
            return not await self._holds()
        except UnavailableError:  # The page then has nothing to show but the outage.
            return False
