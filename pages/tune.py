"""Tuning descriptions, and taking the result away."""

from retrieval.ui.common import pickers
from retrieval.ui.common.tabs import url_tabs
from retrieval.ui.improving import bulk, tune_panels

agent = pickers.agent_page("tune")
tabs = {
    "draft": lambda: tune_panels.draft_tab(agent),
    "advice": lambda: tune_panels.advice_tab(agent),
    "overlaps": lambda: tune_panels.overlaps_tab(agent),
    "bulk": lambda: bulk.bulk_tab(agent),
}
url_tabs(tabs, "draft")
