"""Turning texts into vectors, with a model that this process runs or one behind an endpoint."""

import threading
from collections.abc import Callable, Collection, Sequence
from typing import Literal, Protocol
from weakref import WeakKeyDictionary

from retrieval.catalog.records import ModelChoice
from retrieval.search.local_model import LocalModel
from retrieval.search.remote_model import RemoteModel
from retrieval.search.scoring import Matrix

Role = Literal["query", "document"]


class Encoder(Protocol):
    @property
    def state(self) -> Literal["idle", "downloading", "loading", "ready", "failed"]: ...

    def load(self) -> None: ...

    def unload(self) -> None:
        """Give its memory back. The next use loads it again."""

    def identity(self, role: Role) -> str:
        """Equal only where a text gets the same vector: the model, its version, runtime, precision and prompt."""

    def encode(self, texts: Sequence[str], role: Role) -> Matrix: ...


def real_encoder(model: ModelChoice) -> Encoder:
    return RemoteModel(model) if model.url else LocalModel(model.name)


class Encoders:
    """One encoder for each model, which the workspaces that are given it share. Nothing loads until it is used."""

    def __init__(self, make: Callable[[ModelChoice], Encoder] = real_encoder) -> None:
        self._make = make
        self._made: dict[ModelChoice, Encoder] = {}
        self._needs: WeakKeyDictionary[object, Collection[ModelChoice]] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def of(self, model: ModelChoice) -> Encoder:
        with self._lock:
            if model not in self._made:
                self._made[model] = self._make(model)
            return self._made[model]

    def retain(self, user: object, models: Collection[ModelChoice]) -> None:
        """`user` needs these from now on. What nobody needs is unloaded."""
        with self._lock:
            self._needs[user] = models
            needed = {model for own in self._needs.values() for model in own}
            unused = [encoder for model, encoder in self._made.items() if model not in needed]
        for encoder in unused:
            encoder.unload()
