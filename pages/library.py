"""Every tool of the workspace."""

import streamlit as st

from retrieval.catalog.records import ALWAYS_PRESENT
from retrieval.services.sample import add_sample
from retrieval.ui.common import pickers, place
from retrieval.ui.common.feedback import attempt, done, empty_state
from retrieval.ui.common.localise import show, t
from retrieval.ui.tools.importer import import_dialog, import_progress
from retrieval.ui.tools.schema_panel import connect_dialog

workspace = place.workspace()


@st.dialog(t("library.add_other"))
def add_other_tool() -> None:
    st.caption(t("playground.always_present_help"))
    with st.form("other-tool", border=False):
        kind = st.radio(t("library.kind"), ALWAYS_PRESENT, format_func=lambda name: t(f"kind.{name}"), horizontal=True)
        name, description = st.text_input(t("common.name")), st.text_area(t("editor.description"))
        if st.form_submit_button(t("common.save"), type="primary"):
            with attempt():
                workspace.tools.add(name, kind, description)
                done("common.saved")


with pickers.page_header("library"):
    if st.button(t("library.add_other"), icon=":material/add:"):
        add_other_tool()
    if st.button(t("library.connect"), icon=":material/database:"):
        connect_dialog()
    if st.button(t("library.import"), icon=":material/upload:", type="primary"):
        import_dialog()

tools, counts = sorted(workspace.tools.all(), key=lambda tool: tool.always_present), workspace.items.counts()
if not tools:
    empty_state("library.none")
    with st.container(horizontal=True, horizontal_alignment="center"):
        if st.button(t("library.add_sample")):
            add_sample(workspace)
            st.rerun()
with st.container(key="list-tools"):
    for tool in pickers.page_of(tools, "library", 25):
        with pickers.row(tool.id):
            show("tool_row", tool, counts.get(tool.id, 0))
            if st.button(t("common.open"), key=f"open-{tool.id}"):
                place.go("tool", tool=tool.name)
        import_progress(tool)
