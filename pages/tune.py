"""Tuning descriptions, and taking the result away."""

from retrieval.ui import pickers, tune_panels
from retrieval.ui.tabs import url_tabs

agent = pickers.agent_page("tune")
tabs = {
    "draft": lambda: tune_panels.draft_tab(agent),
    "advice": lambda: tune_panels.advice_tab(agent),
    "overlaps": lambda: tune_panels.overlaps_tab(agent),
    "bulk": lambda: tune_panels.bulk_tab(agent),
}
url_tabs(tabs, "draft")
