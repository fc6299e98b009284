"""Editing one item's summary, description and examples, with its history."""

from typing import NoReturn

import streamlit as st

from retrieval.catalog.records import Item, Tool, Wording
from retrieval.search.passages import passages_of
from retrieval.services.editing import ConflictError, after_conflict, keep_edit, restore_imported, save_wording
from retrieval.text import lines_of
from retrieval.ui.common import place
from retrieval.ui.common.feedback import attempt, done, show_error
from retrieval.ui.common.localise import local_time, plain, show, t
from retrieval.ui.common.pickers import page_of
from retrieval.ui.improving.previews import show_preview


def editor(tool: Tool, item: Item) -> None:
    workspace, state = place.workspace(), st.session_state
    key = f"editor-{state.get('editor-round', 0)}-{item.tool_id}-{item.key}"
    if f"{key}-summary" not in state:
        state["editor-seen"] = item  # What the boxes were filled from, to notice someone else's change.
    seen: Item = state["editor-seen"]

    if item.edits.outdated:
        st.warning(t("editor.outdated"), icon=":material/update:")
        show("wording", item.imported)
        st.button(t("editor.keep_mine"), on_click=keep_edit, args=(workspace, item.target))
    if item.facts.kind == "question":
        show("statement", item)
    with st.form(key, border=False, enter_to_submit=False):
        wording = _boxes(key, seen)
        with st.container(horizontal=True):
            saving = st.form_submit_button(t("common.save"), type="primary", icon=":material/check:")
            previewing = st.form_submit_button(t("tune.preview"), icon=":material/visibility:")
            unedited = (item.wording.summary, item.wording.description) == (
                item.imported.summary,
                item.imported.description,
            )
            restoring = st.form_submit_button(t("editor.restore_imported"), icon=":material/undo:", disabled=unedited)
    with attempt():
        if previewing:
            show_preview(tool, [(item, wording)])
        if restoring:
            restore_imported(workspace, item)
            _saved()
        if saving:
            try:
                save_wording(workspace, seen, wording)
            except ConflictError as error:
                show_error(error)
                show("wording", item.wording)
                state["editor-seen"] = after_conflict(seen, wording, item)
            else:
                _saved()
    with st.expander(t("result.searched_text"), icon=":material/manage_search:"):
        show("passages", passages_of(item, tool.boilerplate))
    _history(item)


def _boxes(key: str, item: Item) -> Wording:
    wording = item.wording
    # A one-line box would silently join the lines of an imported summary.
    summary_box = st.text_area if "\n" in wording.summary else st.text_input
    summary = summary_box(
        t("questions.english" if item.facts.kind == "question" else "editor.summary"),
        wording.summary,
        key=f"{key}-summary",
    )
    description = st.text_area(
        t("questions.arabic" if item.facts.kind == "question" else "editor.description"),
        wording.description,
        key=f"{key}-description",
        height=68 if item.facts.kind == "question" else 130,
        placeholder=None if item.facts.kind == "question" else plain("editor.description_hint"),
    )
    examples = st.text_area(
        t("editor.examples_label"),
        "\n".join(wording.examples),
        key=f"{key}-examples",
        height=130,
        placeholder=plain("editor.examples_hint"),
    )
    return Wording(summary, description, tuple(lines_of(examples)))


def _saved() -> NoReturn:
    st.session_state["editor-round"] = st.session_state.get("editor-round", 0) + 1
    done("common.saved")


def _history(item: Item) -> None:
    workspace = place.workspace()
    if versions := workspace.items.history(item.target):
        with st.expander(t("editor.history", count=len(versions)), icon=":material/history:"):
            for number, version in enumerate(page_of(versions, f"history-{item.key}", 10)):
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.caption(t(f"editor.because_{version.reason}", time=local_time(version.at)), width="stretch")
                    restoring = st.button(
                        t("editor.restore"), key=f"restore-{number}", disabled=version.wording == item.wording
                    )
                show("wording", version.wording)
                if restoring:
                    with attempt():
                        save_wording(workspace, item, version.wording)
                        _saved()
