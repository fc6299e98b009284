"""How a score is made. No other item has a part in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.arabic import is_arabic, standardise
from retrieval.search import lexical
from retrieval.search.passages import Passages

Matrix = NDArray[np.floating]

TUNED_MINIMUM = 40
# Where related phrases begin, in standard deviations of the similarity between unrelated sentences.
_TUNED_DEVIATIONS, _PLAIN_DEVIATIONS = 3.6, 2.1
_NEAREST_TEXT_SHARE = 0.25
_LEXICAL_BOOST = 0.3
_ANY_EXAMPLE, _SAME_LANGUAGE, _NEW_LANGUAGE = 0.03, 0.19, 0.1


@cache
def background_sentences() -> list[str]:
    """Unrelated sentences, each followed by its Arabic counterpart."""
    lines = Path(__file__).with_name("background.tsv").read_text(encoding="utf-8").splitlines()
    return [standardise(sentence) for line in lines for sentence in line.split("\t")]


def unit(vectors: Matrix) -> Matrix:
    lengths: Matrix = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)


def _related_from(queries: Matrix, documents: Matrix, deviations: float) -> float:
    pair = np.arange(len(queries)) // 2
    unrelated = (unit(queries) @ unit(documents).T)[pair[:, None] != pair]
    return float(unrelated.mean() + deviations * unrelated.std())


def plain_minimum(queries: Matrix, documents: Matrix) -> int:
    return shown(_related_from(queries, documents, _PLAIN_DEVIATIONS))


def shown(strength: float) -> int:
    return min(100, max(0, math.floor(strength * 100 + 0.5)))


@dataclass(frozen=True, eq=False)
class Scale:
    """A model's background vectors, and the curve that puts its threshold at the default minimum."""

    query_background: Matrix | float = 0.0
    document_background: Matrix | float = 0.0
    exponent: float = 1.0

    @classmethod
    def measured(cls, queries: Matrix, documents: Matrix) -> "Scale":
        """From the background sentences, embedded in both roles."""
        query_mean, document_mean = queries.mean(axis=0), documents.mean(axis=0)
        threshold = _related_from(queries - query_mean, documents - document_mean, _TUNED_DEVIATIONS)
        exponent = math.log((TUNED_MINIMUM - 0.5) / 100) / math.log(min(max(threshold, 0.05), 0.9))
        return cls(query_mean, document_mean, round(exponent, 3))

    def queries(self, vectors: Matrix) -> Matrix:
        return unit(vectors - self.query_background)

    def documents(self, vectors: Matrix) -> Matrix:
        return unit(vectors - self.document_background)


def _handicap(passages: Passages, arabic: bool) -> float:
    """Examples raise an item for every phrase that sounds like a caller, its neighbours' too.

    They do so mostly in their own language, and more where the description lacks the phrase's.
    """
    count, same = len(passages.examples), sum(is_arabic(example) == arabic for example in passages.examples)
    for_any = _ANY_EXAMPLE + (0 if arabic in passages.languages else _NEW_LANGUAGE)
    return for_any * count / (count + 2) + _SAME_LANGUAGE * same / (same + 2)


@dataclass(frozen=True, eq=False)
class Profile:
    """An item's vectors: its documents, then its examples, and the one that stands for them all."""

    texts: Matrix
    example_count: int
    centre: Matrix
    handicaps: tuple[float, float]  # For other phrases, and for Arabic ones.
    letters: lexical.Letters

    @classmethod
    def of(cls, passages: Passages, documents: Matrix, examples: Matrix) -> "Profile":
        texts = np.concatenate([documents, examples])
        # A ridge solve weighs near-duplicates down, so five rewordings do not outvote one new case.
        weights = np.linalg.solve(texts @ texts.T + np.eye(len(texts)), np.ones(len(texts)))
        centre = unit(weights @ texts).astype(np.float32)
        handicaps = _handicap(passages, False), _handicap(passages, True)
        return cls(texts, len(examples), centre, handicaps, lexical.letters_of(passages.keywords))


class Queries(NamedTuple):
    vectors: Matrix
    letters: Any  # Sparse: phrases by buckets.
    arabic: list[bool]


@dataclass(frozen=True, eq=False)
class Panel:
    """Some items' profiles as whole arrays. In float64, so that a batch and a lone phrase round alike."""

    texts: Matrix
    centres: Matrix
    handicaps: Matrix
    sizes: NDArray[np.intp]
    example_counts: NDArray[np.intp]
    letters: Any  # Sparse: items by buckets.

    @classmethod
    def of(cls, profiles: Sequence[Profile]) -> "Panel":
        return cls(
            np.concatenate([profile.texts for profile in profiles], dtype=np.float64),
            np.array([profile.centre for profile in profiles], np.float64),
            np.array([profile.handicaps for profile in profiles]).T,
            np.array([len(profile.texts) for profile in profiles]),
            np.array([profile.example_count for profile in profiles]),
            lexical.stack([profile.letters for profile in profiles]),
        )


def strengths(asked: Queries, panel: Panel, scale: Scale) -> Matrix:
    """Phrases by items, 1.0 at most."""
    queries, sizes, examples = asked.vectors.astype(np.float64), panel.sizes, panel.example_counts
    starts = np.cumsum(sizes) - sizes
    to_texts, to_centres = queries @ panel.texts.T, queries @ panel.centres.T

    nearest = np.maximum.reduceat(to_texts, starts, axis=1)
    strength = (1 - _NEAREST_TEXT_SHARE) * to_centres + _NEAREST_TEXT_SHARE * nearest
    # A boost, not an average: a phrase in another language shares no letters, and must lose nothing.
    strength += _LEXICAL_BOOST * (panel.letters @ asked.letters.T).toarray().T * (1 - strength)
    if examples.any():
        strength *= 1 - panel.handicaps[np.array(asked.arabic, np.intp)]
        is_example = np.arange(sizes.sum()) >= np.repeat(starts + sizes - examples, sizes)
        nearest_example = np.maximum.reduceat(to_texts * is_example, starts, axis=1)
        # Cubed, this wins only for a phrase that is very nearly an example.
        strength = np.where(examples > 0, np.maximum(strength, nearest_example**3), strength)
    curved: Matrix = np.sign(strength) * np.abs(strength) ** scale.exponent
    return curved.round(9)
