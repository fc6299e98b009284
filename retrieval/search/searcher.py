"""The one search, behind the Tests tab, the Playground, suites, previews, the command line and HTTP."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from retrieval.catalog.records import Agent, Item, ModelChoice, Scoring, Tool
from retrieval.catalog.store import Catalog
from retrieval.search import lexical
from retrieval.search.embedder import Embedder, Progress
from retrieval.search.encoder import encoder_for
from retrieval.search.index import Index
from retrieval.search.passages import query_text
from retrieval.search.scope import Hit, Ranking, Scope, depth_for
from retrieval.search.scoring import Matrix, Panel, Queries, shown, strengths
from retrieval.search.snapshot import Entry, Snapshot, build_snapshot, draft_snapshot
from retrieval.text import is_arabic
from retrieval.words import Message, message

CANDIDATES = 100
_LEXICAL_CANDIDATES = 30
_PHRASES_AT_ONCE = 500
_QUERIES_AT_ONCE = 8


class Searcher:
    def __init__(self, catalog: Catalog, index: Index) -> None:
        self._catalog = catalog
        self._index = index
        self._embedders: dict[ModelChoice, Embedder] = {}
        self._snapshots: dict[tuple[str, ModelChoice, Scoring], Snapshot] = {}
        self._building: dict[ModelChoice, threading.Lock] = {}

    def embedder(self, model: ModelChoice) -> Embedder:
        if model not in self._embedders:
            self._embedders.setdefault(model, Embedder(encoder_for(model), self._catalog.vectors))
        return self._embedders[model]

    def scope(self, agent_name: str, tool_name: str | None = None, progress: Progress | None = None) -> Scope:
        """The agent's ready tools and their enabled items, narrowed to one tool if that is named."""
        with self._catalog.database.read():
            agent, tools, always_present, reason = self.tools_in_scope(agent_name, tool_name)
        if not tools and reason.key == "nothing.importing" and self._catalog.settle_imports():
            return self.scope(agent_name, tool_name, progress)
        snapshots = [held for tool in tools if (held := self._current(agent, tool))]
        if len(snapshots) < len(tools):
            with self._building.setdefault(agent.model, threading.Lock()):
                # Read again, with the items: all must come from one moment, and embedding takes long.
                with self._catalog.database.read():
                    agent, tools, always_present, reason = self.tools_in_scope(agent_name, tool_name)
                    stale = [(tool, self._catalog.items.of(tool)) for tool in tools if not self._current(agent, tool)]
                for tool, items in stale:
                    built = self.prepare(tool, items, agent.model, agent.scoring, progress)
                    self._snapshots[tool.id, agent.model, agent.scoring] = built
                snapshots = [held for tool in tools if (held := self._current(agent, tool))]
        filled = tuple(snapshot for snapshot in snapshots if snapshot.entries)
        if tools and not filled:
            reason = self._why_empty(tools)
        return Scope(agent, filled, always_present, None if filled else reason)

    def prepare(
        self, tool: Tool, items: Sequence[Item], model: ModelChoice, scoring: Scoring, progress: Progress | None
    ) -> Snapshot:
        """Embed what is new among these items. Live search does not see them."""
        earlier = self._snapshots.get((tool.id, model, scoring))
        return build_snapshot(tool, items, self.embedder(model), scoring, earlier, progress)

    def with_drafts(self, scope: Scope, drafts: Sequence[Item]) -> Scope:
        embedder, touched = self.embedder(scope.agent.model), {draft.tool_id for draft in drafts}
        snapshots = (
            draft_snapshot(live, drafts, embedder, scope.agent.scoring) if live.tool.id in touched else live
            for live in scope.snapshots
        )
        return replace(scope, snapshots=tuple(snapshots))

    def forget(self, tool: Tool) -> None:
        for key in [key for key in list(self._snapshots) if key[0] == tool.id]:
            self._snapshots.pop(key, None)
        self._index.forget(tool.id)

    def rank(
        self,
        scope: Scope,
        phrases: Sequence[str],
        *,
        depth: int | None = None,
        keep: bool = True,
        progress: Progress | None = None,
    ) -> list[Ranking]:
        """Each phrase's best `depth` hits. With `keep=False`, not even its vector is stored."""
        agent, depth = scope.agent, depth or depth_for(scope.agent)
        if not scope.snapshots or not phrases:
            return [Ranking(phrase, agent, (), {}) for phrase in phrases]
        scale = self.embedder(agent.model).scale(agent.scoring)
        rankings = []
        for batch, queries in self._queries(agent, phrases, keep, progress):
            columns: list[tuple[Tool, Entry]] = []
            parts = []
            for snapshot in scope.snapshots:
                spelling = (queries.letters @ snapshot.letters).toarray()
                chosen = self._candidates(snapshot, queries.vectors, spelling, depth)
                entries = [snapshot.entries[position] for position in chosen.tolist()]
                columns += [(snapshot.tool, entry) for entry in entries]
                small_and_whole = len(entries) == len(snapshot.entries) <= 2 * CANDIDATES
                panel = snapshot.panel if small_and_whole else Panel.of([entry.profile for entry in entries])
                parts.append(strengths(queries, panel, spelling[:, chosen], scale))
            table = np.concatenate(parts, axis=1)
            # A stable sort: equal scores go by tool name, then by the spec's order.
            order = np.argsort(-table, axis=1, kind="stable")[:, :depth]
            tops = np.stack([part.max(axis=1) for part in parts], axis=1).tolist()
            for phrase, row, best, top in zip(batch, table, order, tops, strict=True):
                pairs = zip(best.tolist(), row[best].tolist(), strict=True)
                hits = tuple(Hit(columns[n][0], columns[n][1], strength) for n, strength in pairs)
                by_tool = {snapshot.tool.id: shown(s) for snapshot, s in zip(scope.snapshots, top, strict=True)}
                rankings.append(Ranking(phrase, agent, hits, by_tool))
        return rankings

    def strengths_of(self, scope: Scope, phrases: Sequence[str], items: Sequence[Item]) -> Matrix:
        """Phrases by items, as `rank` would score them. The items may be drafts, several of one item too."""
        agent = scope.agent
        scale = self.embedder(agent.model).scale(agent.scoring)
        entries: dict[Item, Entry] = {}
        for live in scope.snapshots:
            own = [item for item in items if item.tool_id == live.tool.id]
            built = self.prepare(live.tool, own, agent.model, agent.scoring, None)
            entries |= {entry.item: entry for entry in built.entries}
        panel = Panel.of([entries[item].profile for item in items])
        spellings = lexical.stack([entries[item].letters for item in items]).T
        batches = self._queries(agent, phrases, keep=False)
        return np.concatenate([strengths(q, panel, (q.letters @ spellings).toarray(), scale) for _, q in batches])

    def nearest_passage(self, scope: Scope, phrase: str, entry: Entry) -> int:
        """Its place among the entry's documents followed by its examples."""
        _, query = next(self._queries(scope.agent, [phrase], keep=False))
        return int(np.argmax(entry.profile.texts @ query.vectors[0]))

    def _queries(
        self, agent: Agent, phrases: Sequence[str], keep: bool, progress: Progress | None = None
    ) -> Iterator[tuple[Sequence[str], Queries]]:
        embedder = self.embedder(agent.model)
        texts = [query_text(phrase, agent.scoring) for phrase in phrases]
        vectors = embedder.embed(texts, "query", keep=keep, progress=progress)
        for start in range(0, len(phrases), _PHRASES_AT_ONCE):
            batch = slice(start, start + _PHRASES_AT_ONCE)
            letters = lexical.stack([lexical.letters_of(text) for text in texts[batch]])
            scaled = embedder.scale(agent.scoring).queries(vectors[batch])
            yield phrases[batch], Queries(scaled, letters, list(map(is_arabic, texts[batch])))

    def _candidates(self, snapshot: Snapshot, queries: Matrix, spelling: Matrix, depth: int) -> NDArray[np.intp]:
        """The nearest by meaning, the nearest by spelling, and any drafts, for a batch of phrases."""
        total, indexed = len(snapshot.entries), snapshot.live or snapshot
        count = max(CANDIDATES, 2 * depth)
        if 2 * count >= total:
            # A small tool is scored whole. Chroma is still asked, so that its outage shows at any size.
            self._index.nearest(indexed, queries[:1], min(depth, total))
            return np.arange(total)
        keys: set[str] = set()
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            keys |= self._index.nearest(indexed, queries[start : start + _QUERIES_AT_ONCE], count)
            if 2 * len(keys) >= total:
                return np.arange(total)  # Scoring the rest too is cheaper than asking on.
        by_meaning = [snapshot.positions[key] for key in keys if key in snapshot.positions]
        by_spelling = np.argpartition(-spelling, _LEXICAL_CANDIDATES, axis=1)[:, :_LEXICAL_CANDIDATES]
        return np.union1d(by_meaning + snapshot.drafted, by_spelling).astype(np.intp)

    def _why_empty(self, tools: Sequence[Tool]) -> Message:
        if any(tool.kind != "database" for tool in tools):
            return message("nothing.all_disabled")
        counts = self._catalog.items.counts()
        return message("nothing.none_approved" if any(tool.id in counts for tool in tools) else "nothing.none_drafted")

    def _current(self, agent: Agent, tool: Tool) -> Snapshot | None:
        held = self._snapshots.get((tool.id, agent.model, agent.scoring))
        return held if held and (held.tool.revision, held.tool.name) == (tool.revision, tool.name) else None

    def tools_in_scope(
        self, agent_name: str, tool_name: str | None
    ) -> tuple[Agent, list[Tool], tuple[Tool, ...], Message]:
        """The agent, its ready tools, its always-present ones, and the reason to give if none is ready."""
        agent = self._catalog.agents.named(agent_name)
        tools = self._catalog.tools.selected_on(agent)
        always_present = tuple(tool for tool in tools if tool.always_present)
        reason = message("nothing.no_tools", agent=agent.name)
        if tool_name is not None:
            opened = self._catalog.tools.named(tool_name)
            tools = [tool for tool in tools if tool.id == opened.id]
            key = "nothing.never_searched" if tools else "nothing.not_selected"
            reason = message(key, tool=opened.name, agent=agent.name)
        searchable = [tool for tool in tools if not tool.always_present]
        for tool in searchable:
            if tool.status != "ready":
                reason = message(
                    "nothing.importing" if tool.status == "importing" else "nothing.failed", tool=tool.name
                )
        return agent, [tool for tool in searchable if tool.status == "ready"], always_present, reason
