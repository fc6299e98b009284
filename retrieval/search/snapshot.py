"""An immutable view of one tool's searched items, ready to score."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from retrieval.catalog.records import Item, Scoring, Tool
from retrieval.search import lexical
from retrieval.search.embedder import Embedder, Progress
from retrieval.search.passages import Passages, passages_of
from retrieval.search.scoring import Panel, Profile
from retrieval.text import identity


@dataclass(frozen=True, eq=False)
class Entry:
    item: Item
    passages: Passages
    profile: Profile
    letters: lexical.Letters
    fingerprint: str

    @cached_property
    def example_identities(self) -> frozenset[str]:
        """Of the examples that are searched, which under plain scoring is none."""
        return frozenset(map(identity, self.item.wording.examples if self.passages.examples else ()))


@dataclass(frozen=True, eq=False)
class Snapshot:
    tool: Tool
    collection: str
    entries: tuple[Entry, ...]
    live: "Snapshot | None" = None  # Set on a draft, which borrows the live snapshot's Chroma collection.

    @cached_property
    def positions(self) -> dict[str, int]:
        return {entry.item.key: position for position, entry in enumerate(self.entries)}

    @cached_property
    def letters(self) -> Any:
        """Buckets by items."""
        return lexical.stack([entry.letters for entry in self.entries]).T.tocsr()

    @cached_property
    def panel(self) -> Panel:
        """A second copy of every vector, so it is for small tools only."""
        return Panel.of([entry.profile for entry in self.entries])

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return {entry.item.key: entry.fingerprint for entry in self.entries}

    @cached_property
    def stamp(self) -> str:
        return _digest(repr(self.fingerprints))

    @cached_property
    def drafted(self) -> list[int]:
        """The entries that Chroma knows only in their live wording."""
        live = (self.live or self).fingerprints
        return [self.positions[key] for key, own in self.fingerprints.items() if live.get(key) != own]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def build_snapshot(
    tool: Tool,
    items: Sequence[Item],
    embedder: Embedder,
    scoring: Scoring,
    earlier: Snapshot | None = None,
    progress: Progress | None = None,
) -> Snapshot:
    """Whatever has not changed since `earlier` is taken from it."""
    items = [item for item in items if item.searched]
    reusable = earlier.entries if earlier and earlier.tool.boilerplate == tool.boilerplate else ()
    entries = {entry.item: entry for entry in reusable}
    changed = [item for item in items if item not in entries]
    entries.update((entry.item, entry) for entry in _entries(changed, tool, embedder, scoring, progress))
    model = _digest(embedder.encoder.identity("document"))
    return Snapshot(tool, f"{tool.id}-{model}-{scoring}", tuple(entries[item] for item in items))


def draft_snapshot(live: Snapshot, drafts: Sequence[Item], embedder: Embedder, scoring: Scoring) -> Snapshot:
    by_target = {draft.target: draft for draft in drafts}
    items = [by_target.get(entry.item.target, entry.item) for entry in live.entries]
    return replace(build_snapshot(live.tool, items, embedder, scoring, live), live=live)


def _entries(
    items: Sequence[Item], tool: Tool, embedder: Embedder, scoring: Scoring, progress: Progress | None
) -> list[Entry]:
    if not items:
        return []
    boilerplate = tool.boilerplate
    passages = [passages_of(item, scoring, boilerplate) for item in items]
    document_texts = [text for own in passages for text in own.documents]
    example_texts = [text for own in passages for text in own.examples]
    share = len(document_texts) / (len(document_texts) + len(example_texts))
    report = progress or (lambda _: None)

    scale = embedder.scale(scoring)
    documents = scale.documents(embedder.embed(document_texts, "document", progress=lambda p: report(p * share)))
    examples = documents[:0]
    if example_texts:
        # An example is a caller's phrase, so it is embedded as one.
        vectors = embedder.embed(example_texts, "query", progress=lambda p: report(share + p * (1 - share)))
        examples = scale.queries(vectors)
    own_documents = np.split(documents, np.cumsum([len(own.documents) for own in passages])[:-1])
    own_examples = np.split(examples, np.cumsum([len(own.examples) for own in passages])[:-1])
    return [
        Entry(item, own, Profile.of(own, document, example), lexical.letters_of(own.keywords), _digest(repr(own)))
        for item, own, document, example in zip(items, passages, own_documents, own_examples, strict=True)
    ]
