"""Choosing a suite, and building it: by table, by pasting, from a file or from a test."""

from functools import partial

import pandas as pd
import streamlit as st

from retrieval.catalog import names
from retrieval.catalog.records import MAX_CASES, Agent, Case
from retrieval.catalog.suites import Suite
from retrieval.services.evaluating import agent_directory
from retrieval.services.suites import add_cases, lock_a_fifth, save_case, save_table, suite_named
from retrieval.sources.expected import NONE, Directory
from retrieval.sources.phrases import COLUMNS, read_cases, read_pasted_cases, write_cases
from retrieval.ui import place
from retrieval.ui.downloads import download
from retrieval.ui.feedback import ask_name, attempt, confirm, done
from retrieval.ui.pickers import pick
from retrieval.ui.speech import plain, t


def pick_suite() -> Suite | None:
    workspace = place.workspace()
    agent = names.find(place.get("agent"), workspace.agents.all())
    if agent is None or not (suites := workspace.suites.of(agent.id)):
        return None
    chosen = names.find(place.get("suite"), suites) or suites[0]
    pick("suite", [suite.name for suite in suites], chosen.name)
    return chosen


def new_suite_button(agent: Agent) -> None:
    def create(name: str) -> None:
        place.put(suite=place.workspace().suites.add(agent, name).name, tab="phrases")

    if st.button(t("suites.new"), icon=":material/add:"):
        ask_name(t("suites.new"), create)


def suite_name_box(agent: Agent) -> str:
    """For pages that save a phrase. An agent without a suite gets one when the first phrase is saved."""
    options = [suite.name for suite in place.workspace().suites.of(agent.id)] or [plain("suites.saved_tests")]
    return st.selectbox(
        t("common.suite"), options, options.index(place.get("suite")) if place.get("suite") in options else 0
    )


def save_to_suite(agent: Agent, name: str, case: Case) -> None:
    with attempt():
        workspace = place.workspace()
        save_case(workspace, suite_named(workspace, agent, name), case)
        done("suites.saved_to", suite=name)


def phrases_tab(agent: Agent, suite: Suite) -> None:
    workspace = place.workspace()
    directory = agent_directory(workspace, agent.name)
    cases = workspace.suites.cases(suite)
    with st.expander(t("suites.add_many"), icon=":material/upload:", expanded=not cases):
        _add_many(suite, directory)
    _table(suite, cases, directory)
    with st.container(horizontal=True):
        if st.button(t("suites.lock_fifth"), icon=":material/lock:", disabled=not cases):
            _redraw_table()
            done("suites.locked_now", count=lock_a_fifth(workspace, suite, directory))
        download("download.suite", partial(write_cases, cases, directory, "xlsx", place.is_rtl()), "suite.xlsx")
        if st.button(t("common.rename"), icon=":material/edit:"):
            ask_name(
                t("common.rename"), lambda name: place.put(suite=workspace.suites.rename(suite, name).name), suite.name
            )
        if st.button(t("common.delete"), icon=":material/delete:"):
            confirm(
                t("common.delete"),
                t("suites.delete_warning", suite=suite.name),
                partial(workspace.suites.delete, suite),
            )


def _redraw_table() -> None:
    st.session_state["table-round"] = st.session_state.get("table-round", 0) + 1


def _add_many(suite: Suite, directory: Directory) -> None:
    st.caption(t("suites.format", limit=MAX_CASES))
    with st.form(f"add-many-{st.session_state.get('table-round')}", border=False):
        first, second = st.columns(2)
        file = first.file_uploader(t("suites.upload"))
        text = second.text_area(t("suites.paste"))
        if st.form_submit_button(t("suites.add"), type="primary"):
            with attempt():
                cases = read_cases(file.getvalue(), directory) if file else []
                cases += read_pasted_cases(text, directory) if text.strip() or not file else []
                added, known = add_cases(place.workspace(), suite, cases)
                _redraw_table()
                done("suites.added", added=added, known=known)


def _table(suite: Suite, cases: list[Case], directory: Directory) -> None:
    state = st.session_state
    key = f"table-{suite.id}-{state.get('table-round')}"
    if key not in state:
        state["table-seen"] = cases  # The grid's edits refer to these rows, whatever is stored meanwhile.
    seen: list[Case] = state["table-seen"]
    rows = [(case.phrase, directory.written(case.expected), case.group, case.locked) for case in seen]
    frame = pd.DataFrame(rows, columns=list(COLUMNS)).astype(
        {"phrase": str, "expected": str, "group": str, "locked": bool}
    )
    choices = list(dict.fromkeys([NONE, *map(directory.key, directory.items), *frame["expected"]]))
    labels = {directory.key(target): directory.label(target) for target in directory.items} | {
        NONE: plain("suites.nothing")
    }
    with st.form(f"{key}-form", border=False):
        st.caption(t("suites.table_help"))
        edited = st.data_editor(
            frame,
            key=key,
            num_rows="dynamic",
            hide_index=True,
            placeholder="",
            # The grid is drawn on a canvas, which cannot be mirrored.
            column_order=list(COLUMNS)[:: -1 if place.is_rtl() else 1],
            column_config={
                "phrase": st.column_config.TextColumn(plain("column.phrase"), width="large"),
                "expected": st.column_config.SelectboxColumn(
                    plain("column.expected"), options=choices, format_func=lambda name: labels.get(str(name), str(name))
                ),
                "group": st.column_config.TextColumn(plain("column.group")),
                "locked": st.column_config.CheckboxColumn(plain("column.locked"), default=False),
            },
        )
        if st.form_submit_button(t("suites.save_table"), icon=":material/check:", type="primary"):
            with attempt():
                records = [dict(zip(COLUMNS, values, strict=True)) for values in edited.astype(object).values.tolist()]
                save_table(place.workspace(), suite, seen, records, directory)
                _redraw_table()
                done("common.saved")
