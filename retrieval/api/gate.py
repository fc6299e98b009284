"""Who may reach the server."""

from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp


class Gate(TrustedHostMiddleware):
    def __init__(self, app: ASGIApp) -> None:
        super().__init__(app, allowed_hosts=["localhost", "127.0.0.1"])
