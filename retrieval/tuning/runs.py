"""A suite's phrases with what each one reached."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

from retrieval.catalog.records import Case, Target, Wording
from retrieval.search.scope import Ranking, Scope

DEPTH = 10  # The fewest hits kept for a phrase. For MRR, a rank beyond it counts as none.
Verdict = Literal["right", "wrong", "too_low", "false_match"]


def verdict_of(case: Case, winner: Target, score: int, minimum: int) -> Verdict:
    if not case.expected:
        return "false_match" if score >= minimum else "right"
    if winner not in case.expected:
        return "wrong"
    return "right" if score >= minimum else "too_low"


@dataclass(frozen=True)
class RunSettings:
    agent: str
    model: str
    scoring: str
    min_score: int
    max_results: int
    searched: int
    tools: list[str]


@dataclass(frozen=True)
class Outcome:
    case: Case
    ranked: tuple[Target, ...]
    scores: tuple[int, ...]
    is_example: bool

    @cached_property
    def rank(self) -> int | None:
        return next((n for n, target in enumerate(self.ranked, 1) if target in self.case.expected), None)

    @property
    def top_score(self) -> int:
        return self.scores[0]

    def verdict(self, minimum: int) -> Verdict:
        return verdict_of(self.case, self.ranked[0], self.top_score, minimum)

    def missed(self, minimum: int, max_results: int) -> bool:
        """The agent would not have been offered the expected operation at all."""
        return self.rank is None or self.rank > max_results or self.scores[self.rank - 1] < minimum


@dataclass(frozen=True)
class Run:
    settings: RunSettings
    outcomes: Sequence[Outcome]
    labels: Mapping[Target, str]  # Everything that was searched or expected, as it was called then.
    edits: Mapping[Target, tuple[Wording, Wording]]  # Imported and searched, where they differ.

    def passed(self, outcome: Outcome) -> bool:
        return outcome.verdict(self.settings.min_score) == "right"

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not self.passed(outcome)]

    def to_json(self) -> dict[str, Any]:
        number = {target: n for n, target in enumerate(self.labels)}.__getitem__
        return {
            "settings": asdict(self.settings),
            "labels": [[*target, label] for target, label in self.labels.items()],
            "edits": [[number(target), *map(vars, pair)] for target, pair in self.edits.items()],
            "outcomes": [
                {
                    **vars(outcome.case),
                    "expected": list(map(number, outcome.case.expected)),
                    "ranked": list(map(number, outcome.ranked)),
                    "scores": outcome.scores,
                    "is_example": outcome.is_example,
                }
                for outcome in self.outcomes
            ],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Run":
        labels = {Target(tool_id, key): label for tool_id, key, label in stored["labels"]}
        target = list(labels).__getitem__
        outcomes = [
            Outcome(
                Case(row["phrase"], tuple(map(target, row["expected"])), row["group"], row["locked"]),
                tuple(map(target, row["ranked"])),
                tuple(row["scores"]),
                row["is_example"],
            )
            for row in stored["outcomes"]
        ]
        edits = {target(n): (Wording.from_json(old), Wording.from_json(new)) for n, old, new in stored["edits"]}
        return cls(RunSettings(**stored["settings"]), outcomes, labels, edits)


def run_of(scope: Scope, cases: Sequence[Case], rankings: Sequence[Ranking], labels: Mapping[Target, str]) -> Run:
    agent = scope.agent
    tools = [snapshot.tool.name for snapshot in scope.snapshots]
    settings = RunSettings(
        agent.name, agent.model.name, agent.scoring, agent.min_score, agent.max_results, scope.searched, tools
    )
    outcomes = [
        Outcome(
            case,
            tuple(hit.item.target for hit in ranking.hits),
            tuple(hit.score for hit in ranking.hits),
            scope.is_example(case.phrase),
        )
        for case, ranking in zip(cases, rankings, strict=True)
    ]
    edits = {t: (e.item.imported, e.item.wording) for t, e in scope.entries.items() if e.item.edited}
    return Run(settings, outcomes, labels, edits)
