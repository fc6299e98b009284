"""Tabs whose choice lives in the URL, and of which only the open one is computed."""

from collections.abc import Callable, Mapping

import streamlit as st

from retrieval.ui.common import place
from retrieval.ui.common.localise import t


def url_tabs(tabs: Mapping[str, Callable[[], None]], default: str, labels: Mapping[str, str] | None = None) -> None:
    """`labels` gives a tab another sentence than `tab.<its name>`."""
    opened = next(name for name in (place.get("tab"), default, *tabs) if name in tabs)
    names = {t((labels or {}).get(name, f"tab.{name}")): name for name in tabs}
    key = f"tabs-{'-'.join(names)}"
    st.session_state[key] = next(label for label, name in names.items() if name == opened)
    containers = st.tabs(list(names), key=key, on_change=lambda: place.put(tab=names[st.session_state[key]], op=None))
    with containers[list(tabs).index(opened)]:
        tabs[opened]()
