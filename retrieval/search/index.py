"""Chroma, which supplies the candidates. It is derived: a collection is refilled whenever it differs."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from retrieval.errors import UnavailableError
from retrieval.search.scoring import Matrix
from retrieval.search.snapshot import Snapshot

_BATCH = 2_000
_GRAPH = {"hnsw": {"space": "cosine", "ef_search": 200, "ef_construction": 200, "max_neighbors": 24}}
_opening = threading.Lock()  # Chroma raises when two threads open their first client at once.


@dataclass
class _Held:
    """What this process last knew a collection to hold."""

    collection: Any = None
    stamp: str | None = None
    fingerprints: dict[str, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Index:
    def __init__(self, url: str | None) -> None:
        self._url = url
        self._client: Any = None
        self._held: dict[str, _Held] = defaultdict(_Held)

    def nearest(self, snapshot: Snapshot, queries: Matrix, count: int) -> set[str]:
        """The keys that are among the `count` nearest to any of the queries."""
        held = self._held[snapshot.collection]
        with held.lock, self._outage(held):
            if held.collection is None or self._url:
                held.collection = self._connect().get_or_create_collection(
                    snapshot.collection, configuration=_GRAPH, embedding_function=None
                )
            if self._stamp(held.collection) != snapshot.stamp:
                self._fill(held, snapshot)
            answer = held.collection.query(query_embeddings=queries, n_results=count, include=[])
            if self._url and self._stamp(self._connect().get_collection(snapshot.collection)) != snapshot.stamp:
                return set(snapshot.positions)  # Another process was refilling it: score everything.
        return {key for keys in answer["ids"] for key in keys}

    def forget(self, prefix: str) -> None:
        """The collections whose name starts so. Those of a tool start with its id."""
        if self._client is None and not self._url:
            return
        with self._outage(_Held()):
            for collection in self._connect().list_collections():
                if collection.name.startswith(prefix):
                    self._client.delete_collection(collection.name)
                    self._held.pop(collection.name, None)

    @staticmethod
    def _stamp(collection: Any) -> str | None:
        stamp: str | None = (collection.metadata or {}).get("stamp")
        return stamp

    def _fill(self, held: _Held, snapshot: Snapshot) -> None:
        """Changed in place: deleting a collection does not give its memory back."""
        collection = held.collection
        if self._url or held.stamp is None:
            stored = collection.get(include=["metadatas"])
            held.fingerprints = {k: m["fingerprint"] for k, m in zip(stored["ids"], stored["metadatas"], strict=True)}
        held.stamp = None
        collection.modify(metadata={"stamp": "filling"})
        gone = [key for key in held.fingerprints if key not in snapshot.positions]
        for start in range(0, len(gone), _BATCH):
            collection.delete(ids=gone[start : start + _BATCH])
        changed = [entry for entry in snapshot.entries if held.fingerprints.get(entry.item.key) != entry.fingerprint]
        for start in range(0, len(changed), _BATCH):
            batch = changed[start : start + _BATCH]
            collection.upsert(
                ids=[entry.item.key for entry in batch],
                embeddings=np.stack([entry.profile.centre for entry in batch]),
                metadatas=[{"fingerprint": entry.fingerprint} for entry in batch],
            )
        collection.modify(metadata={"stamp": snapshot.stamp})
        held.stamp, held.fingerprints = snapshot.stamp, snapshot.fingerprints

    def _connect(self) -> Any:
        with _opening:
            if self._client is None:
                import chromadb

                settings = chromadb.config.Settings(anonymized_telemetry=False)
                if self._url:
                    self._client = chromadb.HttpClient(host=self._url, settings=settings)
                else:
                    self._client = chromadb.EphemeralClient(settings)
            return self._client

    @contextmanager
    def _outage(self, held: _Held) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Chroma's client raises bare Exception and ValueError for these.
            held.collection = held.stamp = None
            place = urlsplit(self._url).netloc.rpartition("@")[2] if self._url else "memory"
            raise UnavailableError("search.chroma_down", place=place, detail=str(error)[:200]) from error


@cache
def index_at(url: str | None) -> Index:
    """Shared by the whole process, as Chroma's in-memory client is."""
    return Index(url)
