"""Database tools: connecting, drafting questions, and reviewing them."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from retrieval.catalog import names
from retrieval.catalog.facts import Question
from retrieval.catalog.records import Edits, Item, Tool, Wording, new_id
from retrieval.errors import RetrievalError
from retrieval.services.agents import select_tool
from retrieval.services.editing import drafted
from retrieval.services.workspaces import Workspace
from retrieval.sources.databases import tables as stored
from retrieval.sources.databases.drafts import EverydayNames, draft_questions
from retrieval.sources.databases.reader import checked_address, read_schema
from retrieval.sources.databases.tables import Table
from retrieval.text import checked_name, clean, visible

_OWN = "QUESTION own-"


def connect(
    workspace: Workspace, address: str, name: str, password_variable: str = "", agent: str | None = None
) -> Tool:
    """A database tool of this name gets the new address, and keeps its questions."""
    name, password_variable = checked_name(name), password_variable.strip()
    info = {"url": checked_address(address), "password_variable": password_variable}
    tables = read_schema(info["url"], password_variable)
    with workspace.database.write():
        tool = names.find(name, workspace.tools.all())
        if tool is None or tool.kind != "database":
            tool = workspace.tools.add(name, "database")
        workspace.tools.change(tool.id, info={**tool.info, **info})
        _store(workspace, tool, tables, workspace.items.of(tool))
        if agent is not None:
            select_tool(workspace, agent, tool)
    return workspace.tools.current(tool.id)


def database_tool(workspace: Workspace, name: str) -> Tool:
    if (tool := workspace.tools.named(name)).kind != "database":
        raise RetrievalError("database.other_kind", tool=tool.name)
    return tool


def tables_of(workspace: Workspace, tool: Tool) -> list[Table]:
    """As they were when the schema was last read."""
    return stored.from_bytes(workspace.tools.spec(tool) or b"[]")


def picked_tables(tool: Tool, tables: Sequence[Table]) -> list[str]:
    """All, but for those that the user has left out."""
    return [table.full_name for table in tables if table.full_name not in tool.info.get("left_out", ())]


def draft(
    workspace: Workspace, tool: Tool, picked: Sequence[str] | None = None, everyday: EverydayNames | None = None
) -> int:
    """Reads the schema again, and keeps all review and edits. Returns how many questions are new."""
    tables = read_schema(tool.info["url"], tool.info["password_variable"])
    known, before = [table.full_name for table in tables], {table.full_name for table in tables_of(workspace, tool)}
    for name in [*(picked or ()), *(everyday or ())]:
        if name not in known and name not in before:
            raise RetrievalError("database.unknown_table", name=clean(name)[:200], nearest=names.nearest(name, known))
    given = {table: [visible(name) and checked_name(name) for name in own] for table, own in (everyday or {}).items()}
    with workspace.database.write():
        tool = workspace.tools.current(tool.id)
        picked = picked_tables(tool, tables) if picked is None else [name for name in known if name in picked]
        info = {**tool.info, "left_out": sorted({*known} - {*picked}), "names": tool.info.get("names", {}) | given}
        workspace.tools.change(tool.id, info=info)
        drafts = draft_questions(tables, picked, info["names"])
        existing = {item.key: item for item in workspace.items.of(tool)}
        added = sum(item.key not in existing for item in drafts)
        merged = [
            existing.pop(own.key).reimported(own) if own.key in existing else replace(own, tool_id=tool.id)
            for own in drafts
        ]
        kept = [
            own for own in existing.values() if own.state != "draft" or own.edits != Edits() or _missing(own, tables)
        ]
        _store(workspace, tool, tables, merged + kept)
    return added


def question_of(item: Item) -> Question:
    """The facts of a database tool's item."""
    assert isinstance(item.facts, Question)
    return item.facts


def _missing(item: Item, tables: Sequence[Table]) -> tuple[str, ...]:
    read = [table for table in tables if table.full_name in question_of(item).tables]
    gone = tuple(name for name in question_of(item).tables if all(table.full_name != name for table in read))
    columns = {f"{table.full_name}.{column.name}" for table in read for column in table.columns}
    return gone or tuple(name for name in question_of(item).columns if name not in columns)


def _store(workspace: Workspace, tool: Tool, tables: Sequence[Table], items: Sequence[Item]) -> None:
    flagged = [replace(item, facts=replace(question_of(item), missing=_missing(item, tables))) for item in items]
    workspace.items.replace_all(tool, flagged)
    workspace.tools.store_spec(tool, "live", stored.to_bytes(tables))


def is_own(item: Item) -> bool:
    return item.key.startswith(_OWN)


def add_question(workspace: Workspace, tool: Tool, wording: Wording, tables: Sequence[str], sql: str) -> Item:
    """The user wrote it, so it needs no review."""
    blank = Item(f"{_OWN}{new_id()[:8]}", Wording(), Question(), tool_id=tool.id)
    with workspace.database.write():
        item = replace(blank, imported=drafted(workspace, blank, wording).wording)
        workspace.items.replace_all(tool, [item, *workspace.items.of(tool)])
        return set_statement(workspace, item, tables, sql)


def set_statement(workspace: Workspace, item: Item, tables: Sequence[str], sql: str) -> Item:
    """For a question of the user's own. Its `:names` become its parameters."""
    sql = clean(sql)
    inputs = list(dict.fromkeys(re.findall(r"(?<![:\w]):([A-Za-z_]\w*)", re.sub(r"'[^']*'|\"[^\"]*\"", "", sql))))
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in inputs}, "required": inputs}
    with workspace.database.write():
        read = [
            table for table in tables_of(workspace, workspace.tools.current(item.tool_id)) if table.full_name in tables
        ]
        words = set(re.findall(r"\w+", sql))
        columns = tuple(f"{t.full_name}.{column.name}" for t in read for column in t.columns if column.name in words)
        facts = Question(schema=json.dumps(schema), tables=tuple(t.full_name for t in read), columns=columns, sql=sql)
        workspace.items.save(item := replace(workspace.items.get(item.target), facts=facts))
    return item


def awaiting_review(items: Sequence[Item]) -> list[Item]:
    """What approving in bulk covers: nothing that was rejected, and nothing that the database can no longer answer."""
    return [item for item in items if item.state == "draft" and not question_of(item).missing]
