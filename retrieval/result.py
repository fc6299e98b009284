"""A search's answer, as Python, the command line and HTTP all give it."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Row:
    """An operation has `method` and `path`; a database question has `question` and `tables`."""

    key: str
    name: str  # Fit for a language model's function, and unique within one result.
    tool: str
    score: int
    summary: str
    description: str
    parameters: dict[str, Any]
    matches_itself: bool
    method: str | None = None
    path: str | None = None
    question: str | None = None
    tables: list[str] | None = None


@dataclass(frozen=True, kw_only=True)
class PresentTool:
    """A tool that is before the agent on every turn, and so is never searched."""

    name: str
    kind: str
    description: str


@dataclass(frozen=True, kw_only=True)
class Result:
    query: str
    matched: bool
    top_score: int | None
    min_score: int
    searched: int
    results: list[Row]
    below: list[Row]
    always_present: list[PresentTool]
    reason: str | None

    def to_json(self) -> dict[str, Any]:
        answer = asdict(self)
        for name in ("results", "below"):
            answer[name] = [{key: value for key, value in row.items() if value is not None} for row in answer[name]]
        return answer
