"""Several ways to ask for one thing, side by side."""

import streamlit as st

from retrieval.catalog.records import Wording
from retrieval.services.evaluating import agent_directory, searchable_scope
from retrieval.text import lines_of
from retrieval.tuning.phrasings import compare_phrasings, explain
from retrieval.ui.common import pickers, place
from retrieval.ui.common.feedback import empty_state, working
from retrieval.ui.common.localise import plain, show, t
from retrieval.ui.improving.tuning_charts import heatmap, word_chart

agent, workspace = pickers.agent_page("compare"), place.workspace()
directory = agent_directory(workspace, agent.name)
first, second = st.columns([3, 2])
text = first.text_area(
    t("compare.phrases"),
    key="phrasings-text",
    height=140,
    placeholder=plain("compare.placeholder"),
    persist_state="session",
)
with second:
    expected = pickers.pick_item(t("compare.expected"), directory, f"compare-expected-{agent.id}")
    st.button(t("compare.run"), type="primary")  # Leaving the box is what sends its text.
if not lines_of(text):
    empty_state("compare.empty")
    st.stop()

with working("test.searching") as progress:
    scope = searchable_scope(workspace, agent.name, progress=progress)
    columns, rows = compare_phrasings(workspace.searcher, scope, lines_of(text), expected)
show("phrasings", rows, expected is not None)
st.caption(t("compare.lead_help"))

st.subheader(t("compare.heatmap"), anchor=False)
st.caption(t("compare.heatmap_help"))
heatmap(columns, rows)

st.subheader(t("compare.explain"), anchor=False)
first, second = st.columns(2)
chosen = rows[first.selectbox(t("column.phrase"), range(len(rows)), format_func=lambda n: rows[n].phrase)]
items = {pickers.item_option(directory, hit.item): hit.item for hit in [chosen.winner, *columns]}
item = items[second.selectbox(t("tune.item"), list(items))]
with working("test.searching"):
    explanation = explain(workspace.searcher, scope, chosen.phrase, item.target)
if explanation.words:
    st.caption(t("compare.words_help"))
    word_chart(explanation)
st.caption(t("compare.nearest_example" if explanation.nearest_is_example else "compare.nearest_text"))
show("wording", Wording(description=explanation.nearest))
