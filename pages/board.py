"""A workshop on the projector: the invitation, the tally, and the phrases that may be shown."""

from retrieval.ui.common import pickers, place
from retrieval.ui.common.feedback import empty_state
from retrieval.ui.sharing import stage, workshop_room

pickers.default_agent()
workshop = workshop_room.chosen_workshop(pickers.current_agent())
with stage.stage_bar():
    pass
if workshop and place.get("suite") in ("", workshop.suite.name):
    workshop_room.projected_board(workshop.suite)
else:
    empty_state("workshop.ended")
