"""A sentence-transformers model, loaded on first use."""

import gc
import hashlib
import json
import os
import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Literal

import numpy as np

from retrieval.errors import UnavailableError
from retrieval.search.scoring import Matrix

MAX_TOKENS = 512
_PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}
# The E5 models need these prompts, and say so only in their README.
_E5 = re.compile(r"(^|[/\\-])e5-(small|base|large)(-v2)?$")
_E5_PROMPTS = {"query": "query: ", "passage": "passage: "}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
# Torch keeps a kernel for each shape of batch. At the default of 1,024, a busy server grows by hundreds of MB.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")

_Request = tuple[Sequence[str], str, Future[Matrix]]


def _precision() -> str:
    """bfloat16 is about three times faster where the processor has it, and far slower elsewhere."""
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    return "bfloat16" if features.get("AVX512BF16") else "float32"


class LocalModel:
    def __init__(self, name: str) -> None:
        self.state: Literal["idle", "downloading", "loading", "ready", "failed"] = "idle"
        self._name = name
        self._model: Any = None
        self._loading = threading.RLock()
        self._waiting: SimpleQueue[_Request | None] = SimpleQueue()

    def identity(self, role: str) -> str:
        return f"{self._version}\ntorch {_precision()}\n{self._prompts[role]}"

    def load(self) -> None:
        with self._loading:
            if self._model is not None:
                return
            try:
                self._model = self._open()
            except Exception as error:  # The libraries below raise a dozen kinds, all with one remedy.
                self.state = "failed"
                raise self._failure(error) from error
            self._waiting = SimpleQueue()
            self._thread = threading.Thread(target=self._serve, name="encoder", daemon=True)
            self._thread.start()
            self.state = "ready"

    def unload(self) -> None:
        if self.state != "ready":
            return
        with self._loading:
            if self._model is not None:
                self._waiting.put(None)
                self._thread.join()
                self._model, self.state = None, "idle"
                gc.collect()

    def encode(self, texts: Sequence[str], role: str) -> Matrix:
        """Callers that arrive while the model is busy share its next batch."""
        answer: Future[Matrix] = Future()
        request = (texts, self._prompts[role], answer)
        with self._loading:
            self.load()
            self._waiting.put(request)
        return answer.result()

    def _serve(self) -> None:
        while True:
            waiting = [self._waiting.get()]
            waiting += [self._waiting.get() for _ in range(self._waiting.qsize())]
            requests = [request for request in waiting if request]
            for prompt in {prompt for _, prompt, _ in requests}:
                self._answer([(texts, answer) for texts, own, answer in requests if own == prompt], prompt)
            if len(requests) < len(waiting):
                return

    def _answer(self, batch: Sequence[tuple[Sequence[str], Future[Matrix]]], prompt: str) -> None:
        joined = [text for texts, _ in batch for text in texts]
        try:
            vectors = self._model.encode(joined, prompt=prompt, show_progress_bar=False)
        except Exception as error:
            for _, answer in batch:
                answer.set_exception(self._failure(error))
            return
        ends = np.cumsum([len(texts) for texts, _ in batch])
        for (_, answer), part in zip(batch, np.split(vectors, ends[:-1]), strict=True):
            answer.set_result(part)

    def _failure(self, error: Exception) -> UnavailableError:
        detail = str(error).strip().partition("\n")[0][:200]
        return UnavailableError("model.unavailable", name=self._name, detail=detail)

    def _open(self) -> Any:
        on_disk = self._on_disk() is not None
        if not on_disk and Path(self._name).is_absolute():
            raise FileNotFoundError("no such folder")
        self.state = "loading" if on_disk else "downloading"
        import transformers
        from sentence_transformers import SentenceTransformer

        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        options: dict[str, Any] = {"trust_remote_code": False, "model_kwargs": {"dtype": _precision()}}
        try:
            model = SentenceTransformer(self._name, local_files_only=on_disk, **options)
        except (OSError, ValueError, TypeError):
            if not on_disk or Path(self._name).is_absolute():
                raise
            self.state = "downloading"  # An earlier download was cut short.
            model = SentenceTransformer(self._name, **options)
        if model.max_seq_length and model.max_seq_length > MAX_TOKENS:
            model.max_seq_length = MAX_TOKENS
        return model

    def _on_disk(self) -> Path | None:
        if Path(self._name).is_absolute():
            return Path(self._name) if Path(self._name).is_dir() else None
        from huggingface_hub import try_to_load_from_cache

        cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
        for repository in [self._name] + ([] if "/" in self._name else [f"sentence-transformers/{self._name}"]):
            for file in ("modules.json", "config.json"):
                if isinstance(found := try_to_load_from_cache(repository, file, cache), str):
                    return Path(found).parent
        return None

    @cached_property
    def _folder(self) -> Path:
        """Found without importing torch, so a search whose vectors are all cached starts at once."""
        try:
            folder = self._on_disk()
        except ValueError:  # Not a hub name at all: loading says so.
            folder = None
        if folder is None or not any(folder.glob("*.safetensors")):
            self.load()
        return self._on_disk() or Path(self._name)

    @cached_property
    def _version(self) -> str:
        if not Path(self._name).is_absolute():
            return f"{self._name}@{self._folder.name}"
        files = sorted(file for file in self._folder.iterdir() if file.is_file())
        listing = repr([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
        return f"{self._name}@{hashlib.sha256(listing.encode()).hexdigest()}"

    @cached_property
    def _prompts(self) -> dict[str, str]:
        file = self._folder / "config_sentence_transformers.json"
        config = json.loads(file.read_bytes()) if file.is_file() else {}
        declared = {name: text for name, text in (config.get("prompts") or {}).items() if text}
        declared = declared or (_E5_PROMPTS if _E5.search(self._name) else {})
        default = declared.get(config.get("default_prompt_name") or "", "")
        return {
            role: next((declared[name] for name in names if name in declared), default)
            for role, names in _PROMPT_NAMES.items()
        }
