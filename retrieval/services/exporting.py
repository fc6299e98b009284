"""Taking tuning away."""

from typing import Literal

from retrieval import views
from retrieval.catalog.records import Agent, Tool
from retrieval.catalog.suites import Suite
from retrieval.errors import RetrievalError
from retrieval.masking import count_details
from retrieval.search.passages import boilerplate_of
from retrieval.services.evaluating import agent_directory
from retrieval.services.workspaces import Workspace
from retrieval.sources.formats import SOURCES
from retrieval.sources.openapi.document import decode, is_json
from retrieval.sources.openapi.export import Export
from retrieval.sources.phrases import write_cases

SpecFormat = Literal["openapi", "overlay"]


def export_spec(workspace: Workspace, tool: Tool, kind: SpecFormat) -> str:
    with workspace.database.read():
        tool = workspace.tools.current(tool.id)
        content, items = workspace.tools.spec(tool), workspace.items.of(tool)
    if content is None or not tool.has_source:
        raise RetrievalError("input.nothing_to_export", tool=tool.name)
    # An import finds boilerplate by counting, and edits change the counts.
    differs = set(boilerplate_of([item.wording.description for item in items])) != tool.boilerplate
    boilerplate = sorted(tool.boilerplate) if differs else None
    if kind == "overlay":
        return Export(content, items, boilerplate).overlay(f"Tuned wording for {tool.name}")
    return SOURCES[tool.kind].export(content, items, boilerplate)


def export_name(workspace: Workspace, tool: Tool, kind: SpecFormat) -> str:
    return f"{kind}.{'json' if is_json(decode(workspace.tools.spec(tool) or b'')) else 'yaml'}"


def suite_table(workspace: Workspace, agent: Agent, suite: Suite, arabic: bool) -> bytes:
    with workspace.database.read():
        shown = [case for case in workspace.cases.of(suite) if case.visibility == "shown"]
        return write_cases(shown, agent_directory(workspace, agent.name), "xlsx", arabic)


def details_in_tool(workspace: Workspace, tool: Tool) -> int:
    """How many personal numbers and addresses the users' own wording would carry into an export."""
    edits = [item.edits for item in workspace.items.of(tool)]
    return count_details(text or "" for own in edits for text in (own.summary, own.description, *own.added))


def changes_page(workspace: Workspace, tool: Tool, language: str) -> bytes:
    """For the API team: each rewording, before and after, and apart from those what was switched off."""
    items = workspace.items.of(tool)
    reworded, off = [item for item in items if item.edited], [item for item in items if item.state == "off"]
    return views.render("changes.html", language, title=tool.name, reworded=reworded, off=off).encode()
