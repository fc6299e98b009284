"""What the dashboard's port serves beside Streamlit."""

from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from retrieval.api.gate import Gate
from retrieval.api.guests import guest_pages
from retrieval.api.live import live_api
from retrieval.views import FONT_FOLDER

ROUTES: list[BaseRoute] = [
    Mount("/api", live_api),
    Mount("/w", guest_pages),
    Mount("/fonts", StaticFiles(directory=FONT_FOLDER)),
]
MIDDLEWARE = [Middleware(Gate)]
