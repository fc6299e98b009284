"""The sample tools and agents in data/. Adding them needs no model, so the first page paints at once."""

import tomllib
from typing import Any

from retrieval.catalog import names
from retrieval.catalog.records import Agent, Tool
from retrieval.errors import RetrievalError
from retrieval.services.agents import create_agent
from retrieval.services.evaluating import agent_directory
from retrieval.services.importing import info_of, spec_from_place, switch_in
from retrieval.services.workspaces import Workspace
from retrieval.settings import APP_FOLDER
from retrieval.sources.phrases import read_cases

DATA = APP_FOLDER / "data"


def add_sample(workspace: Workspace) -> list[str]:
    """Returns the names of what was added. A tool or an agent that is already there is left as it is."""
    sample = tomllib.loads((DATA / "sample.toml").read_text(encoding="utf-8"))
    added = []
    with workspace.database.write():
        for name, fields in sample["tools"].items():
            if not names.find(name, workspace.tools.all()):
                _fill_tool(workspace, workspace.tools.add(name, fields["kind"], fields["description"]), fields)
                added.append(name)
        for name, fields in sample["agents"].items():
            if not names.find(name, workspace.agents.all()):
                agent = create_agent(workspace, name)
                for tool in fields["tools"]:
                    workspace.agents.set_selected(agent, workspace.tools.named(tool))
                _add_suite(workspace, agent, fields["suite"])
                added.append(name)
    return added


def _fill_tool(workspace: Workspace, tool: Tool, fields: dict[str, Any]) -> None:
    workspace.tools.set_chips(tool, fields.get("chips", []))
    if tool.kind == "openapi":
        spec = spec_from_place(str(DATA / fields["file"]))
        switch_in(workspace, tool, spec, info_of(spec))


def _add_suite(workspace: Workspace, agent: Agent, file: str) -> None:
    try:
        cases = read_cases((DATA / file).read_bytes(), agent_directory(workspace, agent.name))
    except RetrievalError:  # The user has a tool of their own under the sample's name.
        return
    workspace.suites.set_cases(workspace.suites.add(agent, "model-labelled sample"), cases)
