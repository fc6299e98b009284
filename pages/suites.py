"""Suites: many phrases, run together."""

import streamlit as st

from retrieval.ui import pickers, place, suite_phrases, suite_results
from retrieval.ui.feedback import empty_state
from retrieval.ui.speech import t
from retrieval.ui.tabs import url_tabs

with pickers.page_header("suites"):
    pickers.pick_agent()
    chosen = suite_phrases.pick_suite()
agent = pickers.current_agent()
if chosen is None:
    empty_state("suites.none")
    with st.container(horizontal=True, horizontal_alignment="center"):
        suite_phrases.new_suite_button(agent)
    st.stop()

suite, count = chosen, len(place.workspace().suites.cases(chosen))
with st.container(horizontal=True):
    running = st.button(
        t("suites.run_all", count=count), type="primary", icon=":material/play_arrow:", disabled=not count
    )
    suite_phrases.new_suite_button(agent)
with st.container():
    if running:
        place.put(tab=None if place.get("tab") == "phrases" else place.get("tab"))
        suite_results.run_now(agent, suite)
tabs = {
    "results": lambda: suite_results.results_tab(suite),
    "changes": lambda: suite_results.changes_tab(suite),
    "minimum": lambda: suite_results.minimum_tab(agent, suite),
    "phrases": lambda: suite_phrases.phrases_tab(agent, suite),
}
url_tabs(tabs, "results" if count else "phrases")
