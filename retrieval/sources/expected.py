"""Operations as people write them in a table or on the command line, and back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from retrieval.catalog.names import nearest
from retrieval.catalog.records import Case, Item, Target, Tool
from retrieval.errors import NotFoundError, RetrievalError
from retrieval.text import identity, visible

NONE = "none"
_NONE_WORDS = {identity(word) for word in (NONE, "لا شيء", "لاشيء", "لا يوجد")}


def _loosely(name: str) -> str:
    return "".join(visible(name).casefold().split())


class Directory:
    """The items of some tools, by every name they go by."""

    def __init__(self, pairs: Sequence[tuple[Tool, Item]]) -> None:
        self.items = {item.target: item for _, item in pairs}
        self._tool_names = {tool.id: tool.name for tool, _ in pairs}
        self._key_uses = Counter(item.key for _, item in pairs)

    def key(self, target: Target) -> str:
        """`tool:KEY` where two tools share the key."""
        shared = self._key_uses[target.key] > 1 and target in self.items
        return f"{self._tool_names[target.tool_id]}:{target.key}" if shared else target.key

    def label(self, target: Target) -> str:
        """For reading: a question's key says nothing, so its wording stands in."""
        item = self.items.get(target)
        return item.wording.summary if item and item.is_question and item.wording.summary else self.key(target)

    def written(self, expected: Sequence[Target]) -> str:
        return " | ".join(map(self.key, expected)) or NONE

    def target(self, name: str) -> Target:
        exact, loose = self._names
        found = exact.get(visible(name)) or loose.get(_loosely(name), [])
        if not found:
            raise NotFoundError("input.unknown_operation", name=visible(name)[:200], nearest=nearest(name, exact))
        if len(found) > 1:
            both = ", ".join(map(self.key, found[:5]))
            raise RetrievalError("input.ambiguous_operation", name=visible(name), names=both)
        return found[0]

    def expected(self, cell: str) -> tuple[Target, ...]:
        if visible(cell) in self._names[0]:  # A path may hold a bar, and an operation may be called "none".
            return (self.target(cell),)
        if identity(cell) in _NONE_WORDS:
            return ()
        return tuple(dict.fromkeys(self.target(name) for name in cell.split("|") if name.strip())) or (
            self.target(cell),
        )

    def refreshed(self, cases: Sequence[Case]) -> list[Case]:
        """A suite outlives a tool that is deleted and imported again, by finding its keys once more."""
        return [
            case
            if all(map(self.items.__contains__, case.expected))
            else replace(case, expected=tuple(map(self._current, case.expected)))
            for case in cases
        ]

    def _current(self, target: Target) -> Target:
        if target.tool_id not in self._tool_names and self._key_uses[target.key] == 1:
            return self.target(target.key)
        return target

    @cached_property
    def _names(self) -> tuple[dict[str, list[Target]], dict[str, list[Target]]]:
        exact: dict[str, list[Target]] = {}
        loose: dict[str, list[Target]] = {}
        for target, item in self.items.items():
            own = {item.key, item.wording.summary if item.is_question else item.facts.operation_id} - {""}
            for name in sorted(own) + [f"{self._tool_names[target.tool_id]}:{name}" for name in sorted(own)]:
                exact.setdefault(visible(name), []).append(target)
                loose.setdefault(_loosely(name), []).append(target)
        return exact, loose
