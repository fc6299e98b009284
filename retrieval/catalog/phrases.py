"""What callers say: one record for a phrase, wherever it came from."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Literal

from retrieval.catalog.records import Target, new_id
from retrieval.text import identity

Origin = Literal["typed", "file", "log", "guest", "live", "model"]
# Who stands behind the label. "skipped" has none: someone looked, and could not tell.
Review = Literal["confirmed", "guests", "model", "skipped"]
Visibility = Literal["waiting", "shown", "hidden"]

MAX_CASES = 50_000


@dataclass(frozen=True)
class Turn:
    role: Literal["caller", "agent"]
    text: str


@dataclass(frozen=True)
class Case:
    """A phrase of a suite. `expected` is None until it is labelled, and empty where nothing should match."""

    phrase: str
    expected: tuple[Target, ...] | None
    group: str = ""
    locked: bool = False
    origin: Origin = "typed"
    count: int = 1  # How many callers said it.
    review: Review = "confirmed"
    visibility: Visibility = "shown"
    needs_all: bool = False  # Of several expected operations: all of them, in place of any one.
    before: tuple[Turn, ...] = ()
    id: str = field(default_factory=new_id, compare=False)

    @cached_property
    def sameness(self) -> str:
        """Equal where the search cannot tell two phrases apart, with the turns before them."""
        parts = [*(f"{turn.role}:{identity(turn.text)}" for turn in self.before), identity(self.phrase)]
        return sha256("\n".join(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Reply:
    """What the search gave for a guest's phrase."""

    ranked: tuple[Target, ...]
    scores: tuple[int, ...]
    is_example: bool
    matched: bool

    @property
    def reached(self) -> tuple[Target, ...]:
        return self.ranked[:1] if self.matched else ()
