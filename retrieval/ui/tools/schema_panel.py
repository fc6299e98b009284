"""Connecting a database, and choosing the tables to draft questions for."""

import pandas as pd
import streamlit as st

from retrieval.catalog import names
from retrieval.catalog.records import Tool
from retrieval.services import databases
from retrieval.sources.databases.nouns import nouns_of
from retrieval.ui.common import place
from retrieval.ui.common.feedback import announce, attempt, done
from retrieval.ui.common.localise import plain, show, t


def connect_dialog(tool: Tool | None = None) -> None:
    """With a tool, this gives it a new address."""
    workspace, info = place.workspace(), tool.info if tool else {}

    def body() -> None:
        st.caption(t("database.connect_help"))
        with st.form("connect", border=False):
            url = st.text_input(t("database.url"), info.get("url", ""), placeholder="postgresql://user@host/database")
            variable = st.text_input(
                t("database.variable"), info.get("password_variable", ""), placeholder="DB_PASSWORD"
            )
            name, agent = (tool.name, None) if tool else _name_and_agent()
            if st.form_submit_button(t("database.connect"), type="primary"):
                with attempt():
                    if tool is None:
                        names.free_name(name, workspace.tools.all())
                    with st.spinner(t("database.reading")):
                        connected = databases.connect(workspace, url, name, variable, agent)
                    if tool:
                        done("common.saved")
                    place.go("test" if agent else "tool", tool=connected.name, agent=agent or place.get("agent"))

    st.dialog(t("library.connect"), width="medium")(body)()


def _name_and_agent() -> tuple[str, str | None]:
    first, second = st.columns(2)
    agents = [agent.name for agent in place.workspace().agents.all()]
    name = first.text_input(t("importer.name"))
    return name, second.selectbox(t("importer.agent"), agents, index=None, placeholder=plain("importer.agent_hint"))


def schema_panel(tool: Tool) -> None:
    workspace = place.workspace()
    tables = databases.tables_of(workspace, tool)
    picked, given = databases.picked_tables(tool, tables), tool.info.get("names", {})
    rows = []
    for table in tables:
        english, arabic = (
            " / ".join(dict.fromkeys(noun)) for noun in nouns_of(table.name, *given.get(table.full_name, ()))
        )
        rows.append((table.full_name in picked, table.full_name, english, "" if arabic == english else arabic))
    columns = ["picked", "table", "english", "arabic"]

    st.subheader(t("database.tables"), anchor=False)
    st.caption(t("database.tables_help"))
    start = st.session_state.get(f"all-{tool.id}") if len(rows) > 10 else None
    with st.form(f"tables-{tool.id}", border=False):
        edited = st.data_editor(
            pd.DataFrame([(row[0] if start is None else start, *row[1:]) for row in rows], columns=columns),
            key=f"tables-{tool.revision}-{start}",
            hide_index=True,
            disabled=["table"],
            placeholder="",
            column_order=columns[:: -1 if place.is_rtl() else 1],
            column_config={name: plain(f"database.column_{name}") for name in columns},
        ).fillna("")
        with st.container(horizontal=True):
            drafting = st.form_submit_button(t("database.draft"), type="primary", icon=":material/edit_note:")
            for key, value in (("database.pick_all", True), ("database.pick_none", False)) if len(rows) > 10 else ():
                st.form_submit_button(t(key), on_click=st.session_state.update, args=({f"all-{tool.id}": value},))
    if drafting:
        with attempt():
            everyday = {
                own[1]: own[2:] for own, row in zip(edited.values.tolist(), rows, strict=True) if own[2:] != [*row[2:]]
            }
            with st.spinner(t("database.reading")):
                added = databases.draft(workspace, tool, edited["table"][edited["picked"]].tolist(), everyday)
            st.session_state.pop(f"all-{tool.id}", None)
            announce("database.drafted", count=added)
            place.put(tab="endpoints")
            st.rerun()
    with st.expander(t("database.schema"), icon=":material/table:"):
        header = [plain(f"database.column_{name}") for name in ("table", "columns", "comment")]
        show("table", header, [(own.full_name, ", ".join(c.name for c in own.columns), own.comment) for own in tables])
