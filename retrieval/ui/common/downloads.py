"""Download buttons. A file is made only when its button is clicked."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from retrieval.catalog.records import Tool
from retrieval.services.exporting import export_name, export_spec
from retrieval.ui.common import place
from retrieval.ui.common.localise import t
from retrieval.words import LANGUAGES


def download(key: str, make: Callable[[], bytes | str], file_name: str) -> None:
    st.download_button(t(key), make, file_name, icon=":material/download:", on_click="ignore")


def spec_downloads(tool: Tool) -> None:
    workspace = place.workspace()
    for kind in ("openapi", "overlay"):
        download(f"download.{kind}", partial(export_spec, workspace, tool, kind), export_name(workspace, tool, kind))


def report_downloads(make: Callable[[str], bytes]) -> None:
    """`make` takes the language."""
    for language in sorted(LANGUAGES, key=lambda language: language != place.language()):
        download(f"download.report_{language}", partial(make, language), f"report-{language}.html")
