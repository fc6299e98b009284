"""A phrase in its call: how the turns before it bear on its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from retrieval.catalog.phrases import MAX_TURNS_SEARCHED, Turn
from retrieval.search.embedder import Progress
from retrieval.search.scorer import Scorer
from retrieval.search.scoring import Matrix, Panel, Queries

_OWN_SHARE = 0.4


@dataclass(frozen=True)
class Asked:
    """A batch of phrases, with a batch for each place in the turns before them."""

    scorer: Scorer
    own: Queries
    earlier: Sequence[Queries] = ()
    present: Matrix | None = None  # Places by phrases: 1 where the phrase has such a turn.

    @property
    def all(self) -> list[Queries]:
        return [self.own, *self.earlier]

    def strengths(self, panel: Panel) -> Matrix:
        own = self.scorer.strengths(self.own, panel)
        if self.present is None:
            return own
        turns = np.stack([self.scorer.strengths(queries, panel) for queries in self.earlier])
        counts = self.present.sum(axis=0)[:, None]
        call = (turns * self.present[:, :, None]).sum(axis=0) / np.maximum(counts, 1)
        blended: Matrix = np.where(counts > 0, np.maximum(own, _OWN_SHARE * own + (1 - _OWN_SHARE) * call), own)
        return blended.round(9)


def in_context(
    scorer: Scorer,
    phrases: Sequence[str],
    before: Sequence[Sequence[Turn]],
    keep: bool,
    progress: Progress | None,
    against: int,
) -> Iterator[Asked]:
    places = range(1, 1 + min(MAX_TURNS_SEARCHED, max(map(len, before), default=0)))
    # Where a phrase lacks a turn it stands in itself, with no weight, so that all batches line up.
    turns = [[own[-n].text if len(own) >= n else p for p, own in zip(phrases, before, strict=True)] for n in places]
    present = np.array([[len(own) >= n for own in before] for n in places], float)
    steps = len(turns) + 1

    def report(step: int) -> Progress | None:
        return (lambda done: progress((step + done) / steps)) if progress else None

    start = 0
    batches = (
        scorer.queries(texts, keep, report(step), against * steps) for step, texts in enumerate([phrases, *turns])
    )
    for own, *earlier in zip(*batches, strict=True):
        end = start + len(own.vectors)
        yield Asked(scorer, own, earlier, present[:, start:end] if earlier else None)
        start = end
