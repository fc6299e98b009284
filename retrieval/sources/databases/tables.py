"""A schema as plain values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter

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


_CODEC = TypeAdapter(list[Table])


def to_bytes(tables: Sequence[Table]) -> bytes:
    return _CODEC.dump_json(list(tables))


def from_bytes(content: bytes) -> list[Table]:
    return _CODEC.validate_json(content)
