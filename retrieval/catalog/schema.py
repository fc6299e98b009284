"""The catalog's tables. A change here needs a migration; a test compares the two."""

from typing import Any

from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, LargeBinary, MetaData, Table, Text
from sqlalchemy.types import TypeEngine

metadata = MetaData()


def _required(name: str, kind: type[TypeEngine[Any]] = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _owner(name: str, table: str, *, key: bool = False) -> Column[str]:
    owner = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Text, owner, nullable=False, primary_key=key, index=not key)


def _named(name: str, *columns: Column[Any]) -> Table:
    identity = Column("id", Text, primary_key=True), Column("name", Text, nullable=False, unique=True)
    return Table(name, metadata, *identity, *columns)


workspaces = _named("workspaces")

tools = _named(
    "tools",
    _required("kind"),
    _required("status"),
    _required("description"),
    _required("revision"),
    _required("info", JSON),
    Column("chips", JSON(none_as_null=True)),
    Column("progress", Float),
    Column("failure", JSON(none_as_null=True)),
)

# `role` is "live" for the version that is searched, and "incoming" for one that is not switched in yet.
specs = Table(
    "specs",
    metadata,
    _owner("tool_id", "tools", key=True),
    Column("role", Text, primary_key=True),
    _required("content", LargeBinary),
    _required("warnings", JSON),
)

items = Table(
    "items",
    metadata,
    _owner("tool_id", "tools", key=True),
    Column("key", Text, primary_key=True),
    _required("position", Integer),
    _required("imported", JSON),
    _required("facts", JSON),
    _required("edits", JSON),
    _required("state"),
    _required("present", Boolean),
)

versions = Table(
    "versions",
    metadata,
    _owner("tool_id", "tools", key=True),
    Column("key", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("wording", JSON),
    _required("at"),
    _required("reason"),
)

agents = _named(
    "agents",
    _required("model", JSON),
    _required("scoring"),
    _required("default_min_score", Integer),
    Column("own_min_score", Integer),
    _required("max_results", Integer),
)

selections = Table("selections", metadata, _owner("agent_id", "agents", key=True), _owner("tool_id", "tools", key=True))

last_runs = Table(
    "last_runs",
    metadata,
    _owner("agent_id", "agents", key=True),
    _owner("tool_id", "tools", key=True),
    _required("matched", Boolean),
    _required("top_score", Integer),
    _required("query"),
    _required("at"),
)

# `digest` covers the model, its prompt and the text, so vectors of different models never meet.
vectors = Table("vectors", metadata, Column("digest", Text, primary_key=True), _required("vector", LargeBinary))

suites = Table(
    "suites",
    metadata,
    Column("id", Text, primary_key=True),
    _owner("agent_id", "agents"),
    _required("name"),
)

cases = Table(
    "cases",
    metadata,
    _owner("suite_id", "suites", key=True),
    Column("position", Integer, primary_key=True),
    _required("phrase"),
    _required("expected", JSON),
    _required("group"),
    _required("locked", Boolean),
)

runs = Table(
    "runs",
    metadata,
    _owner("suite_id", "suites", key=True),
    Column("number", Integer, primary_key=True),
    _required("at"),
    _required("content", JSON),
)

# `token` is null once the workshop is closed. `start` is a run without phrases: the agent as it was then.
workshops = Table(
    "workshops",
    metadata,
    _owner("suite_id", "suites", key=True),
    Column("token", Text, unique=True),
    _required("opened_at"),
    _required("moderated", Boolean),
    _required("address"),
    _required("start", JSON),
)

remarks = Table(
    "remarks",
    metadata,
    Column("id", Text, primary_key=True),
    _owner("suite_id", "suites"),
    _required("number", Integer),
    _required("phrase"),
    _required("visibility"),
    _required("first", JSON),
    Column("latest", JSON(none_as_null=True)),
    Column("approved", Boolean),
    Column("expected", JSON(none_as_null=True)),
)
