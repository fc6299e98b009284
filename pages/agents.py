"""Agents: their tools and search settings."""

import streamlit as st

from retrieval.ui.common import pickers, place
from retrieval.ui.common.feedback import empty_state
from retrieval.ui.common.tabs import url_tabs
from retrieval.ui.tools import agent_panels
from retrieval.ui.tools.chat_settings import chat_settings

with pickers.page_header("agents"):
    pickers.pick_agent()
    agent_panels.new_agent_button()
if not place.workspace().agents.all():
    empty_state("agents.none")
    st.stop()

agent = pickers.current_agent()
agent_panels.agent_actions(agent)
url_tabs(
    {
        "tools": lambda: agent_panels.agent_tools(agent),
        "settings": lambda: agent_panels.agent_settings(agent),
        "chat": lambda: chat_settings(agent),
    },
    "tools",
)
