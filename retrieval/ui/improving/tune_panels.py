"""The tabs of the Tune page."""

import streamlit as st

from retrieval.catalog.records import Agent
from retrieval.search.scorer import SCORERS
from retrieval.services.editing import add_examples
from retrieval.services.evaluating import agent_directory, searchable_scope
from retrieval.services.suites import all_cases, suggestions
from retrieval.tuning.advice import overlaps
from retrieval.ui.common import place
from retrieval.ui.common.feedback import attempt, done, empty_state, working
from retrieval.ui.common.localise import plain, show, t
from retrieval.ui.common.pickers import item_option, row
from retrieval.ui.improving.editor import editor, unsaved_drafts
from retrieval.ui.testing.suite_results import fix_button
from retrieval.views import percent


def draft_tab(agent: Agent) -> None:
    workspace = place.workspace()
    tools = {tool.id: tool for tool in workspace.tools.selected_on(agent)}
    directory = agent_directory(workspace, agent.name)
    options = {item_option(directory, item): item for item in directory.items.values() if item.state != "draft"}
    wanted = (place.get("tool"), place.get("op"))
    chosen = next((name for name, item in options.items() if (tools[item.tool_id].name, item.key) == wanted), None)

    def remember() -> None:
        item = options.get(st.session_state["tuned-item"])
        place.put(op=item.key if item else None, tool=tools[item.tool_id].name if item else None)

    st.session_state["tuned-item"] = chosen
    st.selectbox(
        t("tune.item"), list(options), None, key="tuned-item", on_change=remember, placeholder=plain("common.choose")
    )
    if chosen:
        editor(tools[options[chosen].tool_id], options[chosen])
    else:
        unsaved_drafts(list(tools.values()))
        empty_state("tune.nothing_chosen")


def advice_tab(agent: Agent) -> None:
    workspace = place.workspace()
    if not all_cases(workspace, agent):
        empty_state("suites.none", "suites")
        return
    st.caption(t("tune.advice_help"))
    with working("tune.advising"):
        found = suggestions(workspace, agent)
    if not found:
        st.info(t("tune.no_advice" if SCORERS[agent.scoring].searches_examples else "tune.plain_has_no_examples"))
    directory = agent_directory(workspace, agent.name)
    with st.container(key="list-advice"):
        for number, suggestion in enumerate(found[:10]):
            with row(f"advice-{number}"):
                show("suggestion", suggestion, directory.label(suggestion.target))
                adding = st.button(
                    t("result.add_example"),
                    icon=":material/add:",
                    key=f"advice-{hash((suggestion.phrase, suggestion.target))}",
                )
            if adding:
                with attempt():
                    add_examples(workspace, [(suggestion.target, suggestion.phrase)])
                    done("common.saved")


def overlaps_tab(agent: Agent) -> None:
    st.caption(t("tune.overlaps_help"))
    with working("test.searching") as progress:
        pairs = overlaps(searchable_scope(place.workspace(), agent.name, progress=progress))
    with st.container(key="list-overlaps"):
        for number, pair in enumerate(pairs):
            with row(f"overlap-{number}"):
                st.markdown(f"**{percent(pair[0].score)}**", width=48)
                for side, hit in enumerate(pair):
                    show(
                        "item_name", hit.item, (), f"{hit.tool.name} · {hit.item.in_plain_words(place.language())[:80]}"
                    )
                    fix_button(hit.item.target, f"overlap-{number}-{side}")
