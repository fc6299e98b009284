"""A suite's phrases with what each one reached."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from retrieval.catalog.phrases import Case
from retrieval.catalog.records import Target, Wording
from retrieval.search.scope import Ranking, Scope, basis_of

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
    version: int = 1  # The scorer's.


@dataclass(frozen=True)
class Outcome:
    case: Case
    ranked: tuple[Target, ...]
    scores: tuple[int, ...]
    is_example: bool

    @property
    def expected(self) -> tuple[Target, ...]:
        return self.case.expected or ()

    @property
    def counts(self) -> bool:
        """An example matches itself, and a phrase without a label is neither right nor wrong."""
        return self.case.expected is not None and not self.is_example

    @cached_property
    def rank(self) -> int | None:
        return next((n for n, target in enumerate(self.ranked, 1) if target in self.expected), None)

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
    basis: str = ""  # Tells whether the agent would still give these results.

    def passed(self, outcome: Outcome) -> bool:
        return outcome.verdict(self.settings.min_score) == "right"

    @cached_property
    def counted(self) -> list[Outcome]:
        """Every figure and every list of misses starts from these."""
        return [outcome for outcome in self.outcomes if outcome.counts]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.counted if not self.passed(outcome)]

    def only(self, wanted: Callable[[Outcome], bool]) -> "Run":
        return replace(self, outcomes=list(filter(wanted, self.outcomes)))


def run_of(scope: Scope, cases: Sequence[Case], rankings: Sequence[Ranking], labels: Mapping[Target, str]) -> Run:
    agent = scope.agent
    tools = [snapshot.tool.name for snapshot in scope.snapshots]
    settings = RunSettings(
        agent.name,
        agent.model.name,
        agent.scoring,
        agent.min_score,
        agent.max_results,
        scope.searched,
        tools,
        scope.scorer.version,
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
    return Run(settings, outcomes, labels, edits, basis_of(agent, scope.tools))
