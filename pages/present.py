"""The presenter view."""

from retrieval.ui import pickers, stage
from retrieval.ui.feedback import empty_state
from retrieval.ui.phrase_box import phrase_box

pickers.default_agent()
agent = pickers.current_agent()
with stage.stage_bar():
    suite = stage.pick_destination(agent)
if answer := phrase_box(agent, None, []):
    stage.show_on_stage(answer, suite)
else:
    empty_state("present.empty")
