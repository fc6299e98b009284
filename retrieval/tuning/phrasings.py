"""Several ways to ask for one thing, side by side, and what carries each of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from retrieval.arabic import fold
from retrieval.catalog.records import Target
from retrieval.errors import RetrievalError
from retrieval.search.scope import Hit, Scope
from retrieval.search.scoring import shown
from retrieval.search.searcher import Searcher
from retrieval.text import checked_phrase

MAX_PHRASINGS = 30
_COLUMNS = 8
_MAX_WORDS = 30


@dataclass(frozen=True)
class Phrasing:
    phrase: str
    winner: Hit
    rank: int  # Of the expected item, or of the winner where none is expected.
    lead: int  # Its points over the nearest rival; negative when it is behind.
    matched: bool
    is_example: bool
    scores: list[int]  # For the columns.


def compare_phrasings(
    searcher: Searcher, scope: Scope, phrases: Sequence[str], expected: Target | None
) -> tuple[list[Hit], list[Phrasing]]:
    """The items worth a column, the expected one first, and a row for each phrase."""
    if len(phrases) > MAX_PHRASINGS:
        raise RetrievalError("compare.too_many", limit=MAX_PHRASINGS)
    rankings = searcher.rank(scope, [checked_phrase(phrase) for phrase in phrases or [""]], depth=scope.searched)
    columns = {hit.item.target: hit for hit in rankings[0].hits if hit.item.target == expected}
    for place in range(min(_COLUMNS, scope.searched)):
        for hit in (ranking.hits[place] for ranking in rankings):
            if len(columns) < _COLUMNS:
                columns.setdefault(hit.item.target, hit)

    rows = []
    for ranking in rankings:
        hits = ranking.hits
        places = {hit.item.target: place for place, hit in enumerate(hits)}
        place = places.get(expected, 0) if expected else 0
        rival = next((hit.score for hit in hits if hit is not hits[place]), 0)
        scores = [hits[places[target]].score for target in columns]
        is_example = scope.is_example(ranking.phrase)
        lead = hits[place].score - rival
        rows.append(Phrasing(ranking.phrase, hits[0], place + 1, lead, bool(ranking.results), is_example, scores))
    return list(columns.values()), rows


@dataclass(frozen=True)
class Explanation:
    words: list[tuple[str, int]]  # With the points that the score loses without each.
    nearest: str
    nearest_is_example: bool


def explain(searcher: Searcher, scope: Scope, phrase: str, target: Target) -> Explanation:
    entry, words = scope.entries[target], [word for word in phrase.split() if fold(word)]
    tried = range(min(len(words), _MAX_WORDS) if len(words) > 1 else 0)
    variants = [" ".join(words[:n] + words[n + 1 :]) for n in tried]
    whole, *without = map(shown, searcher.strengths_of(scope, [phrase, *variants], [entry.item])[:, 0])
    place, documents = searcher.nearest_passage(scope, phrase, entry), entry.passages.documents
    nearest = (*documents, *entry.item.wording.examples)[place]
    return Explanation([(words[n], whole - without[n]) for n in tried], nearest, place >= len(documents))
