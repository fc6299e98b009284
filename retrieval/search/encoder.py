"""Turning texts into vectors, with a model that this process runs or one behind an endpoint."""

import threading
from collections.abc import Sequence
from typing import Literal, Protocol

from retrieval.catalog.records import ModelChoice
from retrieval.search.local_model import LocalModel
from retrieval.search.remote_model import RemoteModel
from retrieval.search.scoring import Matrix

Role = Literal["query", "document"]


class Encoder(Protocol):
    @property
    def state(self) -> Literal["idle", "downloading", "loading", "ready", "failed"]: ...

    def load(self) -> None: ...

    def identity(self, role: Role) -> str:
        """Equal only where a text gets the same vector: the model, its version and its prompt."""

    def encode(self, texts: Sequence[str], role: Role) -> Matrix: ...


_encoders: dict[ModelChoice, Encoder] = {}
_lock = threading.Lock()


def encoder_for(model: ModelChoice) -> Encoder:
    """One for each model in a process, whatever the workspace. Nothing loads until it is used."""
    with _lock:
        if model not in _encoders:
            _encoders[model] = RemoteModel(model) if model.url else LocalModel(model.name)
        return _encoders[model]
