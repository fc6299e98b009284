"""Importing a spec as a new tool, or as the next version of one."""

import logging
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from retrieval.catalog import names
from retrieval.catalog.records import Edits, Item, Tool
from retrieval.errors import RetrievalError
from retrieval.search.embedder import Progress
from retrieval.search.passages import boilerplate_of
from retrieval.services.agents import default_model, select_tool
from retrieval.services.workspaces import Workspace
from retrieval.sources.openapi import bundle
from retrieval.sources.openapi.download import download
from retrieval.sources.openapi.reader import Spec, read_spec
from retrieval.text import MAX_NAME
from retrieval.words import message

_log = logging.getLogger(__name__)


def spec_from_bytes(content: bytes) -> Spec:
    return read_spec(bundle.from_upload(content))


def spec_from_url(url: str) -> Spec:
    return spec_from_bytes(download(url))


def spec_from_place(place: str) -> Spec:
    """A file's path, or an address."""
    return spec_from_url(place) if "://" in place else read_spec(bundle.from_file(Path(place)))


def suggested_name(spec: Spec) -> str:
    return str(spec.info["title"])[:MAX_NAME] or "API"


def info_of(spec: Spec) -> dict[str, Any]:
    return {"boilerplate": boilerplate_of([item.imported.description for item in spec.items])} | spec.info


@dataclass(frozen=True)
class Changes:
    """Keys, by what a new version of the source does to them."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    outdated: list[str]  # Changed beneath a user's edit.


def merge(tool: Tool, existing: Sequence[Item], incoming: Sequence[Item]) -> list[Item]:
    """The incoming items with users' work on them, and after them the vanished ones that hold work."""
    before = {item.key: item for item in existing}
    merged = [
        before.pop(item.key).reimported(item) if item.key in before else replace(item, tool_id=tool.id)
        for item in incoming
    ]
    worked_on = (item for item in before.values() if item.edits != Edits() or item.state != "on")
    return merged + [replace(item, present=False) for item in worked_on]


def changes_to(workspace: Workspace, tool: Tool | None, spec: Spec) -> Changes:
    existing = workspace.items.of(tool, vanished=True) if tool else []
    before = {item.key: item for item in existing if item.present}
    after = {item.key: item for item in (merge(tool, existing, spec.items) if tool else spec.items) if item.present}
    kept = [key for key in after if key in before]
    return Changes(
        added=[key for key in after if key not in before],
        removed=[key for key in before if key not in after],
        changed=[k for k in kept if (before[k].imported, before[k].facts) != (after[k].imported, after[k].facts)],
        outdated=[key for key, item in after.items() if item.edits.outdated],
    )


def existing_tool(workspace: Workspace, name: str) -> Tool | None:
    """The tool that an import under this name would replace."""
    tool = names.find(name, workspace.tools.all())
    if tool and tool.kind != "openapi":
        raise RetrievalError("input.name_taken", name=tool.name)
    return tool


def switch_in(workspace: Workspace, tool: Tool, spec: Spec, info: dict[str, Any]) -> None:
    """One transaction. It reads the edits itself, so those made during the import are kept."""
    with workspace.database.write():
        existing = workspace.items.of(workspace.tools.current(tool.id), vanished=True)
        merged = merge(tool, existing, spec.items)
        wordings = {item.key: item.wording for item in existing}
        for item in merged:
            if wordings.get(item.key, item.wording) != item.wording:
                workspace.items.remember(item.target, wordings[item.key], "import")
        workspace.items.replace_all(tool, merged)
        workspace.tools.store_spec(tool, "live", spec.content, spec.warnings)
        workspace.tools.change(tool.id, status="ready", info=info, progress=None, failure=None)


class Import:
    """Making one shows the tool as importing. Its lease tells other processes that it is alive."""

    def __init__(
        self,
        workspace: Workspace,
        spec: Spec,
        tool: Tool | str,
        agent_name: str | None = None,
        chips: Sequence[str] = (),
    ) -> None:
        """`tool` is the one to re-import, or the name of a new one."""
        self._workspace, self._spec = workspace, spec
        with ExitStack() as stack:
            if isinstance(tool, Tool) and not stack.enter_context(workspace.database.lease(tool.id, wait=2)):
                raise RetrievalError("import.already_running", tool=tool.name)
            with workspace.database.write():
                if isinstance(tool, str):
                    tool = workspace.tools.add(tool, "openapi", status="importing")
                    workspace.tools.set_chips(tool, chips)
                    stack.enter_context(workspace.database.lease(tool.id, wait=2))
                self.tool = workspace.tools.current(tool.id)
                status = "ready" if self.tool.status == "ready" else "importing"
                workspace.tools.change(tool.id, status=status, progress=0.0, failure=None)
                workspace.tools.store_spec(tool, "incoming", spec.content)
                if agent_name is not None:
                    select_tool(workspace, agent_name, tool)
            self._lease = stack.pop_all()

    def run(self, progress: Progress | None = None) -> None:
        workspace, tool, info = self._workspace, self.tool, info_of(self._spec)

        def report(done: float) -> None:
            workspace.tools.change(tool.id, progress=done)
            if progress:
                progress(done)

        with self._lease:
            try:
                items = merge(tool, workspace.items.of(tool, vanished=True), self._spec.items)
                searches = {(agent.model, agent.scoring) for agent in workspace.agents.using(tool)}
                for model, scoring in searches or {(default_model(), "tuned")}:
                    workspace.searcher.prepare(replace(tool, info=info), items, model, scoring, report)
                switch_in(workspace, tool, self._spec, info)
            except BaseException as error:
                reason = error.message if isinstance(error, RetrievalError) else message("import.interrupted")
                with suppress(RetrievalError):  # With a full disk, the lapsed lease closes it later.
                    workspace.tools.fail_import(tool, reason)
                raise

    def run_in_background(self) -> None:
        def work() -> None:
            try:
                self.run()
            except RetrievalError as error:
                _log.warning("Importing %s failed: %s", self.tool.name, error)

        threading.Thread(target=work, name="import", daemon=True).start()


def retry_import(workspace: Workspace, tool: Tool) -> None:
    if content := workspace.tools.spec(tool, "incoming"):
        Import(workspace, read_spec(content), tool).run_in_background()


def delete_tool(workspace: Workspace, tool: Tool) -> None:
    workspace.tools.delete(tool)
    with suppress(RetrievalError):  # A collection left on a Chroma server that is down is never read.
        workspace.searcher.forget(tool)
