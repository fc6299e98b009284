"""The dashboard's entry point: `retrieval serve`, or `streamlit run app.py` in a checkout."""

import streamlit as st

from retrieval.api.server import MIDDLEWARE, ROUTES
from retrieval.ui.common import frame
from retrieval.ui.launch import lifespan

# The sidebar's sections, each with its pages (files in pages/) and their icons.
SECTIONS = {
    "try": {"test": "network_check", "playground": "forum"},
    "improve": {"compare": "compare_arrows", "suites": "checklist", "tune": "tune"},
    "host": {"share": "ios_share", "workshop": "groups", "present": "co_present"},
    "set_up": {"agents": "support_agent", "library": "library_books", "workspaces": "folder_open"},
}
UNLISTED = ("tool", "board")


def main() -> None:
    frame.show(SECTIONS, UNLISTED)


# With a callable in place of a script, a deep link cannot run a page without its frame.
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan, on_script_error=frame.show_failure)
