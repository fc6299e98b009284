"""One model's vectors in one workspace: from memory, else from the catalog, else from the encoder."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from retrieval.catalog.records import Scoring
from retrieval.catalog.vectors import Vectors
from retrieval.errors import UnavailableError
from retrieval.search.encoder import Encoder, Role
from retrieval.search.scoring import Matrix, Scale, background_sentences, unit

Progress = Callable[[float], None]

_BATCH = 32  # Small, so that a live search never waits long behind an import.
_RECENT_PHRASES = 2_048


class Embedder:
    def __init__(self, encoder: Encoder, stored: Vectors) -> None:
        self.encoder = encoder
        self.encoded = 0  # How many texts went to the model.
        self._stored = stored
        self._recent: OrderedDict[str, tuple[bytes, bool]] = OrderedDict()  # With: is it in the catalog?
        self._size = 0
        self._lock = threading.Lock()

    def scale(self, scoring: Scoring) -> Scale:
        return self._tuned_scale if scoring == "tuned" else Scale()

    def background(self) -> tuple[Matrix, Matrix]:
        return self.embed(background_sentences(), "query"), self.embed(background_sentences(), "document")

    @cached_property
    def _tuned_scale(self) -> Scale:
        return Scale.measured(*self.background())

    def embed(self, texts: Sequence[str], role: Role, *, keep: bool = True, progress: Progress | None = None) -> Matrix:
        """Unit vectors. With `keep=False` nothing is written to the catalog."""
        identity = self.encoder.identity(role)
        digests = [hashlib.sha256(f"{identity}\n{text}".encode()).hexdigest()[:32] for text in texts]
        with self._lock:
            recent = {digest: self._recent[digest] for digest in digests if digest in self._recent}
        found = {digest: vector for digest, (vector, _) in recent.items()}
        unkept = {digest: vector for digest, (vector, kept) in recent.items() if not kept}
        if keep and unkept:
            found |= self._stored.add(unkept)
            unkept = {}
        if unknown := [digest for digest in digests if digest not in found]:
            found |= self._stored.get(unknown)

        self._check_size(found)
        missing = {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in found}
        # Texts of like length share a batch, which spares the padding.
        queue = sorted(missing, key=lambda digest: -len(missing[digest]))
        total, done = sum(map(len, missing.values())), 0
        for start in range(0, len(queue), _BATCH):
            batch = queue[start : start + _BATCH]
            vectors = unit(self.encoder.encode([missing[digest] for digest in batch], role).astype(np.float32))
            fresh = {digest: vector.tobytes() for digest, vector in zip(batch, vectors, strict=True)}
            self._check_size(fresh)
            self.encoded += len(batch)
            found |= self._stored.add(fresh) if keep else fresh
            unkept |= {} if keep else fresh
            done += sum(len(missing[digest]) for digest in batch)
            if progress:
                progress(done / max(total, 1))

        if role == "query":
            self._remember({digest: (found[digest], digest not in unkept) for digest in digests[-_RECENT_PHRASES:]})
        joined = b"".join(found[digest] for digest in digests)
        return np.frombuffer(joined, np.float32).reshape(len(digests), -1 if digests else 0)

    def _check_size(self, vectors: dict[str, bytes]) -> None:
        """An endpoint can swap its model and keep the name."""
        for vector in islice(vectors.values(), 1):
            self._size = self._size or len(vector)
            if len(vector) != self._size:
                raise UnavailableError("endpoint.other_model")

    def _remember(self, vectors: dict[str, tuple[bytes, bool]]) -> None:
        with self._lock:
            self._recent.update(vectors)
            while len(self._recent) > _RECENT_PHRASES:
                self._recent.popitem(last=False)
