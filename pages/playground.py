"""All of an agent's tools compete: in a conversation, or for several phrasings side by side."""

from retrieval.ui.common import pickers
from retrieval.ui.common.tabs import url_tabs
from retrieval.ui.testing.phrasings import compare_tab
from retrieval.ui.testing.talk import talk_tab

agent = pickers.agent_page("playground")
url_tabs({"talk": lambda: talk_tab(agent), "compare": lambda: compare_tab(agent)}, "talk")
