"""What every format of tool file has in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from retrieval.catalog.records import Item, Kind
from retrieval.words import Message


@dataclass(frozen=True)
class Spec:
    """A tool as its file describes it."""

    kind: Kind
    content: bytes  # As it is stored. Reading it again gives the same items.
    items: list[Item]
    warnings: list[Message]
    info: dict[str, Any]


class Source(Protocol):
    kind: Kind

    def detects(self, document: Any) -> bool:
        """Whether this parsed JSON or YAML is of the source's format."""

    def read(self, content: bytes, document: Any) -> Spec: ...

    def export(self, content: bytes, items: Sequence[Item], boilerplate: Sequence[str] | None = None) -> str:
        """`content` with the items' wording and switches, and all else intact."""
