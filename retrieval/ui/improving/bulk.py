"""The bulk tab of the Tune page: wording out as a spreadsheet, and back as a draft."""

from functools import partial

import streamlit as st

from retrieval.catalog.records import Agent
from retrieval.services.editing import directory_of, save_drafts
from retrieval.sources.wordings import read_wordings, write_wordings
from retrieval.ui.common import place
from retrieval.ui.common.downloads import download, spec_downloads
from retrieval.ui.common.feedback import attempt, done, empty_state
from retrieval.ui.common.localise import show, t
from retrieval.ui.common.pickers import page_of
from retrieval.ui.improving.previews import show_preview


def bulk_tab(agent: Agent) -> None:
    workspace = place.workspace()
    tools = {
        tool.name: tool
        for tool in workspace.tools.selected_on(agent)
        if tool.status == "ready" and not tool.always_present
    }
    if not tools:
        empty_state("test.no_tool", "agents")
        return
    names = sorted(tools, key=lambda name: (name != place.get("tool"), tools[name].kind != "openapi"))
    tool = tools[st.selectbox(t("common.tool"), names, width=300)]
    directory = directory_of(workspace, [tool])
    taking, bringing = st.columns(2, border=True)
    with taking:
        st.subheader(t("tune.take_away"), anchor=False)
        download("download.wordings", partial(write_wordings, directory, "xlsx", place.is_rtl()), "wording.xlsx")
        if tool.has_source:
            spec_downloads(tool)
    with bringing:
        st.subheader(t("tune.bring_back"), anchor=False)
        file = st.file_uploader(t("tune.bring_back_help"), key=f"sheet-{tool.id}-{st.session_state.get('sheet-round')}")
    if file is None:
        return
    with attempt():
        if not (drafts := read_wordings(file.getvalue(), directory)):
            st.info(t("tune.sheet_unchanged"))
            return
        with st.expander(t("tune.sheet_changes", count=len(drafts)), expanded=True):
            for item, wording in page_of(drafts, "sheet", 5):
                show("rewording", directory.label(item.target), item.wording, wording)
        show_preview(tool, drafts)
        if st.button(t("tune.save_all"), type="primary", icon=":material/check:"):
            save_drafts(workspace, drafts)
            st.session_state["sheet-round"] = file.file_id
            done("common.saved")
