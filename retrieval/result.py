"""A search's answer, as Python, the command line and HTTP all give it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Row:
    """An operation has `method` and `path`; a database question has `question` and `tables`."""

    key: str
    name: str  # Fit for a language model's function, and the same in all of an agent's searches.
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
    # `name`, `description` and `parameters`, in a form that OpenAI, Anthropic and Gemini all take.
    function: dict[str, Any] = field(default_factory=dict)
    argument_names: dict[str, str] = field(default_factory=dict)  # From `function`'s renamed keys to the spec's own.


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
        """The JSON form. It shares the rows' schemas, which are slow to copy."""
        answer = vars(self) | {"always_present": [dict(vars(tool)) for tool in self.always_present]}
        for name in ("results", "below"):
            answer[name] = [{k: value for k, value in vars(row).items() if value is not None} for row in answer[name]]
        return answer
