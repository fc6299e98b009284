"""The host's desk: inviting a room, and following what it says."""

import streamlit as st

from retrieval.ui.common import pickers
from retrieval.ui.common.feedback import empty_state
from retrieval.ui.sharing import workshop_desk, workshop_room

with pickers.page_header("workshop"):
    pickers.pick_agent()
    workshop_desk.pick_workshop()
    workshop_desk.presenter_button()
agent = pickers.current_agent()

if (workshop := workshop_room.chosen_workshop(agent)) is None:
    empty_state("workshop.none")
    with st.container(horizontal=True, horizontal_alignment="center"):
        workshop_desk.new_workshop_button(agent, first=True)
    st.stop()

workshop_desk.actions(agent, workshop)
room, door = st.columns([5, 2], gap="large")
with door:
    workshop_desk.invitation(workshop)
with room:
    workshop_room.live_list(workshop)
