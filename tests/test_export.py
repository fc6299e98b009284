"""Tuning, taken away."""

import io
import json
from dataclasses import replace

import openpyxl
import pytest
import yaml

from retrieval import RetrievalError, Retriever
from retrieval.catalog.records import Wording
from retrieval.services.editing import directory_of, save_drafts, save_wording, set_state
from retrieval.services.exporting import export_spec
from retrieval.services.importing import info_of, spec_from_bytes, spec_from_place, switch_in
from retrieval.services.sample import DATA
from retrieval.sources.wordings import read_wordings, write_wordings
from tests.support import MARKUP, RETURNS, SHARED, import_tool, item_of, needs_shared, scores, spec_of

TUNED = Wording("Return: an item #1", f"{RETURNS}\n{MARKUP}", ("أبغى أرد الغرض", "no"))


@pytest.fixture
def tuned(workspace):
    save_wording(workspace, item_of(workspace, "parcels", "POST /rma"), TUNED)
    return workspace.tools.named("parcels")


def test_the_export_changes_only_the_tuned_fields(tuned, cli):
    original, exported = (DATA / "parcels.yaml").read_text(encoding="utf-8"), cli("export", "parcels").out
    wanted = yaml.safe_load(original)
    wanted["paths"]["/rma"]["post"] |= {
        "summary": TUNED.summary,
        "description": TUNED.description,
        "x-caller-phrases": list(TUNED.examples),
    }
    assert yaml.safe_load(exported) == wanted
    assert len([line for line in original.splitlines() if line not in exported.splitlines()]) == 2


def test_the_exported_spec_ranks_alike(workspace, tuned):
    set_state(workspace, [workspace.items.of(tuned)[1].target], "off")
    import_tool(workspace, export_spec(workspace, tuned, "openapi").encode(), "again", "other")
    for phrase in ("أريد إرجاع المنتج", "where is my parcel", "how much is shipping"):
        assert scores(Retriever("other").search(phrase)) == scores(Retriever("courier").search(phrase))


def test_the_overlay_holds_the_edits_alone(tuned, cli):
    overlay = yaml.safe_load(cli("export", "parcels", "--format", "overlay").out)
    target = "$['paths']['/rma']['post']"
    update = {"summary": TUNED.summary, "description": TUNED.description, "x-caller-phrases": list(TUNED.examples)}
    assert overlay["overlay"] == "1.0.0"
    assert overlay["actions"] == [
        {"target": f"{target}['x-caller-phrases']", "remove": True},
        {"target": target, "update": update},
    ]


def test_a_json_spec_stays_json_with_its_numbers(workspace):
    content = spec_of({"GET /a": {"summary": "A", "x-limit": 1.5, "deprecated": False}}, info={"version": "1.10"})
    tool = import_tool(workspace, content, "small")
    save_wording(workspace, item_of(workspace, "small", "GET /a"), Wording("B"))
    assert json.loads(export_spec(workspace, tool, "openapi")) == json.loads(content.replace(b'"A"', b'"B"'))


@needs_shared
def test_every_readable_spec_of_the_corpus_survives_an_export(workspace):
    exported = 0
    for number, path in enumerate(sorted(file for file in (SHARED / "specs").glob("*/*") if file.is_file())):
        try:
            spec = spec_from_place(str(path))
        except RetrievalError:
            continue
        switch_in(workspace, tool := workspace.tools.add(f"tool {number}", "openapi"), spec, info_of(spec))
        save_wording(workspace, workspace.items.of(tool)[0], TUNED)
        again = spec_from_bytes(export_spec(workspace, tool, "openapi").encode())
        assert [(i.key, i.wording, i.facts) for i in again.items] == [
            (i.key, i.wording, i.facts) for i in workspace.items.of(tool)
        ], path
        exported += 1
    assert exported > 10


def test_a_spreadsheet_comes_back_as_a_draft(workspace, tuned):
    directory = directory_of(workspace, [tuned])
    content = write_wordings(directory, "xlsx")
    assert read_wordings(content, directory) == []

    book = openpyxl.load_workbook(io.BytesIO(content))
    book.active["B2"], book.active["D2"] = "New summary", "one\r\ntwo"
    book.save(file := io.BytesIO())
    first = workspace.items.of(tuned)[0]
    drafts = read_wordings(file.getvalue(), directory)
    assert drafts == [(first, replace(first.wording, summary="New summary", examples=("one", "two")))]
    assert workspace.items.of(tuned)[0] == first
    save_drafts(workspace, drafts)
    assert workspace.items.of(tuned)[0].wording == drafts[0][1]
