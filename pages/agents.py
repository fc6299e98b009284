"""Agents: their tools and search settings."""

import streamlit as st

from retrieval.ui import agent_panels, pickers, place
from retrieval.ui.feedback import empty_state
from retrieval.ui.tabs import url_tabs

with pickers.page_header("agents"):
    pickers.pick_agent()
    agent_panels.new_agent_button()
if not place.workspace().agents.all():
    empty_state("agents.none")
    st.stop()

agent = pickers.current_agent()
agent_panels.agent_actions(agent)
url_tabs(
    {"tools": lambda: agent_panels.agent_tools(agent), "settings": lambda: agent_panels.agent_settings(agent)}, "tools"
)
