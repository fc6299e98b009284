"""What a draft would fix and break, before it is saved."""

from collections.abc import Sequence

import streamlit as st

from retrieval.catalog.records import Item, Tool, Wording
from retrieval.services.suites import Preview, preview_drafts
from retrieval.ui.common import place
from retrieval.ui.common.feedback import working
from retrieval.ui.common.localise import show, t
from retrieval.ui.common.pickers import page_of


def show_preview(tool: Tool, drafts: Sequence[tuple[Item, Wording]]) -> None:
    with working("tune.previewing") as progress:
        previews = preview_drafts(place.workspace(), tool, drafts, progress)
    if not previews:
        st.info(t("tune.no_suites"))
    # Agents on which something changes come first, and open.
    for preview in sorted(previews, key=lambda own: own.comparison.verdict == "same"):
        comparison = preview.comparison
        title = t("tune.effect", agent=preview.agent.name, fixed=len(comparison.fixed), broken=len(comparison.broken))
        with st.expander(title, expanded=comparison.verdict != "same"):
            _changes(preview)


@st.fragment  # Turning a page must not rerun the editor, which would close the preview.
def _changes(preview: Preview) -> None:
    comparison, table = preview.comparison, st.container()
    changes = [(False, pair) for pair in comparison.broken] + [(True, pair) for pair in comparison.fixed]
    page = list(page_of(changes, f"preview-{preview.agent.id}", 25))
    broken, fixed = ([pair for own, pair in page if own is is_fix] for is_fix in (False, True))
    with table:
        show("comparison", comparison, preview.before, preview.after, {"broken": broken, "fixed": fixed})
