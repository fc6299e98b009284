"""Before and after, always on the same phrases, so that turning a miss into an example is no gain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from retrieval.tuning.metrics import Share
from retrieval.tuning.runs import Outcome, Run

_CHANCE = 0.05


@dataclass(frozen=True)
class Comparison:
    before: Share
    after: Share
    fixed: list[tuple[Outcome, Outcome]]
    broken: list[tuple[Outcome, Outcome]]
    left_out: int  # Phrases that are an example in either run, or stand in only one.

    @property
    def p_value(self) -> float:
        """McNemar's exact test: how often chance alone would split the changed phrases this unevenly."""
        from scipy.stats import binomtest

        changed = len(self.fixed) + len(self.broken)
        return float(binomtest(len(self.fixed), changed).pvalue) if changed else 1.0

    @property
    def verdict(self) -> Literal["nothing_shared", "same", "unclear", "better", "worse"]:
        if not self.before.total:
            return "nothing_shared"
        if not self.fixed and not self.broken:
            return "same"
        if self.p_value >= _CHANCE:
            return "unclear"
        return "better" if len(self.fixed) > len(self.broken) else "worse"


def _shared(runs: Sequence[Run]) -> tuple[list[tuple[Outcome, ...]], int]:
    """Each phrase that counts in all the runs, once, and how many others there are."""
    keyed = [
        {(o.case.sameness, frozenset(o.expected)): o for o in run.outcomes if o.case.expected is not None}
        for run in runs
    ]
    counted = [key for key in keyed[-1] if all(key in own and not own[key].is_example for own in keyed)]
    return [tuple(own[key] for own in keyed) for key in counted], len(set().union(*keyed)) - len(counted)


def compare(before: Run, after: Run) -> Comparison:
    pairs, left_out = _shared([before, after])
    judged = [(old, new, before.passed(old), after.passed(new)) for old, new in pairs]
    return Comparison(
        before=Share.of(was for _, _, was, _ in judged),
        after=Share.of(now for _, _, _, now in judged),
        fixed=[(old, new) for old, new, was, now in judged if now and not was],
        broken=[(old, new) for old, new, was, now in judged if was and not now],
        left_out=left_out,
    )


def trend(runs: Sequence[Run]) -> list[Share]:
    """Each run's share of right phrases, among those that count in all of them."""
    rows, _ = _shared(runs)
    return [Share.of(run.passed(row[n]) for row in rows) for n, run in enumerate(runs)]
