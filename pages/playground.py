"""All of an agent's tools compete for one phrase."""

import streamlit as st

from retrieval.ui.common import pickers, place
from retrieval.ui.common.localise import show, t
from retrieval.ui.testing.live_request import live_request
from retrieval.ui.testing.phrase_box import default_chips, phrase_box
from retrieval.ui.testing.results import show_answer
from retrieval.views import percent

agent = pickers.agent_page("playground")
tools = place.workspace().tools.selected_on(agent)
suggestions = [tool.chips or default_chips() for tool in tools if not tool.always_present]
chips = list(dict.fromkeys(chip for number in range(4) for own in suggestions for chip in own[number : number + 1]))

if answer := phrase_box(agent, None, chips[:4]):
    show_answer(answer)
    live_request(answer.ranking.phrase, agent.name, None)
st.caption(t("test.settings", score=percent(agent.min_score), count=agent.max_results) + " " + t("test.limits"))

if always_present := [tool for tool in tools if tool.always_present]:
    st.subheader(t("playground.always_present"), anchor=False)
    st.caption(t("playground.always_present_help"))
    with st.container(key="list-present"):
        for tool in pickers.page_of(always_present, "present", 10):
            with pickers.row(tool.id):
                show("tool_row", tool)
