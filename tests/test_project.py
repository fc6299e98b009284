"""The project's own shape: its sentences, its layers and its wheel."""

import ast
import re
import string
import subprocess
import sys
import zipfile

import httpx
import pytest

import retrieval
from retrieval.text import ARABIC_WORD
from retrieval.words import sentences
from tests.support import ROOT, dashboard

SOURCES = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "retrieval").rglob("*.py")]
BELOW = {
    "catalog": set(),
    "sources": {"catalog"},
    "search": {"catalog"},
    "tuning": {"catalog", "search"},
    "services": {"catalog", "search", "tuning", "sources", "views"},
    "views": set(),
    "api": {"catalog", "search", "services", "views"},
    "ui": {"catalog", "search", "tuning", "sources", "services", "views"},
    "cli": {"catalog", "search", "tuning", "sources", "services", "ui"},
}


def placeholders(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_every_sentence_exists_in_both_languages():
    for key, (english, arabic) in sentences().items():
        assert placeholders(english) == placeholders(arabic), key
        assert ARABIC_WORD.search(arabic) or arabic == english == "OpenAPI", key


def test_the_code_and_the_catalog_name_the_same_sentences():
    code = "\n".join(file.read_text(encoding="utf-8") for file in [*SOURCES, *(ROOT / "retrieval").rglob("*.html")])
    sections = "|".join({key.partition(".")[0] for key in sentences()})
    named = set(re.findall(rf"[\"']((?:{sections})\.\w+)[\"'](?! ~)", code))
    assert {
        key for key in named if not key.endswith((".html", ".json", ".css", ".sqlite", ".id", ".py"))
    } <= sentences().keys()
    stems = tuple(re.findall(rf'"((?:{sections})\.\w*)(?:{{|" ~)', code))
    assert [
        key for key in sentences() if not key.startswith(stems) and not {key, key.removesuffix("_help")} & named
    ] == []


@pytest.mark.parametrize("layer", BELOW)
def test_imports_point_one_way(layer):
    imported = set()
    for file in (ROOT / "retrieval" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= {f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names}
    layers = {name.split(".")[1] for name in imported if name.startswith("retrieval.")} & BELOW.keys()
    assert layers - {layer} <= BELOW[layer]
    assert layer == "ui" or not any(name.startswith("streamlit") for name in imported)


def test_the_public_names_are_the_documented_ones():
    assert retrieval.__all__ == ["PresentTool", "Result", "RetrievalError", "Retriever", "Row"]


def test_the_wheel_installs_one_name_and_serves_from_any_folder(tmp_path, folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {"retrieval"}
        wheel.extractall(site := tmp_path / "site")
    with dashboard(folder, PYTHONPATH=str(site)) as url:
        assert httpx.get(f"{url}/fonts/IBMPlexSansArabic-Regular.ttf").status_code == 200
    assert (site / "retrieval" / "bundled" / ".streamlit" / "config.toml").is_file()
    assert retrieval.Retriever("airline")
