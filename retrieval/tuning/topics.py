"""What a log's phrases are about, from their vectors alone: gaps, near-identical phrases, and a map."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from retrieval.search.scoring import Matrix, unit

_CLUSTERED = 4_000  # Clustering needs memory for every pair, so the rest join the nearest topic.
_LOG_SIZES, _TOPIC_DISTANCES = (150, 600), (0.55, 0.45)  # In a short log, a phrase has no close neighbours.
_DOUBT = 20  # The mean of a few phrases says little, so it is shrunk as if by this many more.
_SURE = 20  # A topic that falls this many points short is unserved. Past that, only its size counts.
_BEST_SERVED = 5
_NEAR_IDENTICAL = 0.9
_FEWEST_CALLERS, _MAX_GAPS, _MAX_ALIKE, _BLOCK = 2, 50, 6, 500


@dataclass(frozen=True)
class Topic:
    members: list[int]  # The most typical first.
    pressure: float


def gap_topics(
    vectors: Matrix, firsts: Sequence[Hashable], scores: Sequence[int], callers: Sequence[int], minimum: int
) -> list[Topic]:
    """Groups of phrases that are like each other and unlike any operation, the most pressing first.

    `firsts` and `scores` are each phrase's best operation, and what it scored.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(vectors) < 2:
        return [Topic([0], 1.0)] if len(vectors) and scores[0] < minimum and callers[0] >= _FEWEST_CALLERS else []
    best, weights = np.array(scores, float), np.array(callers, float)
    # A served topic scores as most of the log does. Where most of the log is unserved, the minimum tells.
    served = max(float(np.median(best)), minimum + 5)
    # What the served phrases share is the API's subject, which would draw all of its topics into one.
    vectors = unit(vectors - (best >= served).astype(np.float32) @ vectors / int((best >= served).sum() + _DOUBT))
    seeds = np.random.default_rng(0).permutation(len(vectors))[:_CLUSTERED]
    apart = 1 - (vectors[seeds] @ vectors[seeds].T)[np.triu_indices(len(seeds), 1)]
    distance = float(np.interp(len(vectors), _LOG_SIZES, _TOPIC_DISTANCES))
    seeded = fcluster(linkage(np.maximum(apart, 0), "average"), distance, "distance") - 1
    topic_of = _joined(vectors, seeds, seeded, distance)

    topics, usual = [], (served + _best_served(firsts, scores)) / 2
    for members in (np.flatnonzero(topic_of == own) for own in range(seeded.max() + 1)):
        own, size = weights[members], weights[members].sum()
        if size >= _FEWEST_CALLERS and np.average(best[members], weights=own) < served:
            shortfall = np.average((usual - best)[members], weights=own)
            typical = members[np.argsort(-vectors[members] @ vectors[members].mean(axis=0))]
            topics.append(Topic(typical.tolist(), float(size * min(shortfall, _SURE))))
    return sorted(topics, key=lambda topic: -topic.pressure)[:_MAX_GAPS]


def _best_served(firsts: Sequence[Hashable], scores: Sequence[int]) -> NDArray[np.float64]:
    """For each phrase, what its operation's best few score. A topic that only lodges there stays well below."""
    reaching = defaultdict(list)
    for first, score in zip(firsts, scores, strict=True):
        reaching[first].append(score)
    best = {first: fmean(nlargest(_BEST_SERVED, own)) for first, own in reaching.items()}
    return np.array([best[first] for first in firsts])


def _joined(vectors: Matrix, seeds: NDArray[np.int64], seeded: NDArray[np.intp], distance: float) -> NDArray[np.intp]:
    """Each phrase's topic, or -1."""
    means = np.zeros((seeded.max() + 1, vectors.shape[1]), np.float32)
    np.add.at(means, seeded, vectors[seeds])
    means /= np.bincount(seeded)[:, None]
    topic_of = np.full(len(vectors), -1)
    for start in range(0, len(vectors), _BLOCK):
        near = vectors[start : start + _BLOCK] @ means.T
        topic_of[start : start + _BLOCK] = np.where(near.max(axis=1) >= 1 - distance, near.argmax(axis=1), -1)
    topic_of[seeds] = seeded
    return topic_of


def near_identical(vectors: Matrix, members: Sequence[int]) -> dict[int, list[int]]:
    """Among these phrases, the nearest few to each one that has any."""
    own, found = vectors[members], {}
    for start in range(0, len(members), _BLOCK):
        for place, row in enumerate(own[start : start + _BLOCK] @ own.T, start):
            row[place] = 0
            if len(near := np.flatnonzero(row >= _NEAR_IDENTICAL)):
                found[members[place]] = [members[n] for n in near[np.argsort(-row[near])[:_MAX_ALIKE]]]
    return found


def flattened(vectors: Matrix) -> Matrix:
    """Two coordinates for each, from 0 to 1, with like phrases near each other."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    if len(vectors) < 4:
        return np.linspace([0.2, 0.5], [0.8, 0.5], len(vectors))
    reduced = unit(PCA(min(40, len(vectors) - 1), random_state=0).fit_transform(vectors))
    places: Matrix = TSNE(perplexity=min(20, len(vectors) / 4), max_iter=400, random_state=0).fit_transform(reduced)
    spread: Matrix = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return spread
