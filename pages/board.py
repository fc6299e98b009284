"""A workshop on the projector: the invitation, the tally, and the phrases that may be shown."""

from retrieval.ui import pickers, place, stage, workshop_room

pickers.default_agent()
agent = pickers.current_agent()
if workshop_room.chosen_workshop(agent) is None:
    place.go("workshop")
with stage.stage_bar():
    pass
workshop_room.projected_board(agent)
