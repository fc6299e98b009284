"""Bringing a tool: from its file to a first result."""

from retrieval.ui.common import pickers
from retrieval.ui.tools.first_steps import first_steps

with pickers.page_header("start"):
    pass
first_steps()
