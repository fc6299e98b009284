"""The dashboard's entry point: `retrieval serve`, or `streamlit run app.py` in a checkout."""

import streamlit as st

from retrieval.api.server import MIDDLEWARE, ROUTES
from retrieval.ui.common import frame
from retrieval.ui.launch import lifespan

# The sidebar's sections, each with its pages (files in pages/) and their icons.
SECTIONS = {
    "bring": {"agents": "handyman"},
    "test": {"test": "network_check", "playground": "forum", "suites": "groups"},
    "improve": {"tune": "auto_awesome"},
    "share": {"share": "description", "workshop": "co_present"},
}
# Pages that others lead to, and old addresses that lead on.
UNLISTED = ("start", "tool", "workspaces", "present", "board", "library", "compare")


def main() -> None:
    frame.show(SECTIONS, UNLISTED, first="test")


# With a callable in place of a script, a deep link cannot run a page without its frame.
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan, on_script_error=frame.show_failure)
