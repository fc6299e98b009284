"""Suites: many phrases, run together."""

import streamlit as st

from retrieval.services.suites import run_subject, start_run
from retrieval.ui.common import pickers, place
from retrieval.ui.common.feedback import empty_state
from retrieval.ui.common.grid import has_unsaved
from retrieval.ui.common.localise import t
from retrieval.ui.common.progress import follow
from retrieval.ui.common.tabs import url_tabs
from retrieval.ui.testing import suite_phrases, suite_results

with pickers.page_header("suites"):
    pickers.pick_agent()
    chosen = suite_phrases.pick_suite()
agent = pickers.current_agent()
if chosen is None:
    empty_state("suites.none")
    with st.container(horizontal=True, horizontal_alignment="center"):
        suite_phrases.new_suite_button(agent)
    st.stop()

suite, count = chosen, place.workspace().cases.count(chosen)
with st.container(horizontal=True):
    running = st.button(
        t("suites.run_all", count=count), type="primary", icon=":material/play_arrow:", disabled=not count
    )
    suite_phrases.new_suite_button(agent)
if running:
    place.put(tab=None if place.get("tab") == "phrases" else place.get("tab"))
    start_run(place.workspace(), agent, suite)
if has_unsaved(suite.id) and (running or place.get("tab") != "phrases"):
    st.warning(t("suites.unsaved"), icon=":material/edit_note:")
follow(run_subject(suite), "suites.running")
tabs = {
    "results": lambda: suite_results.results_tab(suite),
    "changes": lambda: suite_results.changes_tab(suite),
    "minimum": lambda: suite_results.minimum_tab(agent, suite),
    "phrases": lambda: suite_phrases.phrases_tab(agent, suite),
}
url_tabs(tabs, "results" if count else "phrases")
