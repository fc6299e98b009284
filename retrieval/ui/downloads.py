"""Download buttons. A file is made only when its button is clicked."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from retrieval.catalog.records import Tool
from retrieval.catalog.suites import Suite
from retrieval.services.exporting import export_name, export_spec
from retrieval.services.reporting import report_html
from retrieval.services.workshops import uncounted
from retrieval.tuning.runs import Run
from retrieval.ui import place
from retrieval.ui.speech import t
from retrieval.words import LANGUAGES


def download(key: str, make: Callable[[], bytes | str], file_name: str) -> None:
    st.download_button(t(key), make, file_name, icon=":material/download:", on_click="ignore")


def spec_downloads(tool: Tool) -> None:
    workspace = place.workspace()
    for kind in ("openapi", "overlay"):
        download(f"download.{kind}", partial(export_spec, workspace, tool, kind), export_name(workspace, tool, kind))


def report_downloads(run: Run, suite: Suite, at: str, earlier: Run | None) -> None:
    if left_out := uncounted(place.workspace(), suite, run):
        st.warning(t("report.uncounted_help", count=len(left_out)), icon=":material/info:", width=420)
    for language in sorted(LANGUAGES, key=lambda language: language != place.language()):
        download(
            f"download.report_{language}",
            partial(report_html, run, suite.name, language, at, earlier, left_out),
            f"report-{language}.html",
        )
