"""A schema as plain values."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

ColumnKind = Literal["text", "integer", "number", "time", "other"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind
    comment: str


@dataclass(frozen=True)
class Relation:
    """A foreign key."""

    columns: Sequence[str]
    parent: str  # The other table's `full_name`.
    parent_columns: Sequence[str]


@dataclass(frozen=True)
class Table:
    schema: str  # Empty for the database's default one.
    name: str
    is_view: bool
    comment: str
    columns: Sequence[Column]
    primary_key: Sequence[str]
    unique: Sequence[str]  # Columns that are unique on their own.
    relations: Sequence[Relation]

    @property
    def full_name(self) -> str:
        return full_name(self.schema, self.name)


def full_name(schema: str | None, name: str) -> str:
    return f"{schema}.{name}" if schema else name


def to_bytes(tables: Sequence[Table]) -> bytes:
    return json.dumps([asdict(table) for table in tables]).encode()


def from_bytes(content: bytes) -> list[Table]:
    tables = json.loads(content)
    for table in tables:
        table["columns"] = [Column(**column) for column in table["columns"]]
        table["relations"] = [Relation(**relation) for relation in table["relations"]]
    return [Table(**table) for table in tables]
