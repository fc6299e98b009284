"""A model behind an OpenAI-compatible embeddings endpoint."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal
from urllib.parse import urlsplit

import numpy as np

from retrieval.catalog.records import ModelChoice
from retrieval.errors import RetrievalError, UnavailableError
from retrieval.search.scoring import Matrix

TIMEOUT_SECONDS = 20
RETRIES = 3  # The client backs off on 429 and 5xx, and follows Retry-After.
MAX_CHARACTERS = 6_000  # Under the usual limit of 8,192 tokens, in Arabic too.


def endpoint_choice(name: str, url: str, key_variable: str) -> ModelChoice:
    """No message here repeats its input, which may be a key pasted into the wrong box."""
    url, key_variable = url.strip().rstrip("/").removesuffix("/embeddings"), key_variable.strip()
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^\s?#@]*)?", url, re.A):
        raise RetrievalError("endpoint.bad_url")
    if not name.strip():
        raise RetrievalError("endpoint.no_name")
    if key_variable and not os.environ.get(key_variable):
        raise RetrievalError("input.variable_not_set")
    return ModelChoice(name.strip(), url, key_variable)


class RemoteModel:
    def __init__(self, model: ModelChoice) -> None:
        self.state: Literal["ready"] = "ready"
        self._model = model

    def load(self) -> None:
        """Nothing is sent until there is something to embed."""

    def unload(self) -> None:
        """It holds no memory to speak of."""

    def identity(self, role: str) -> str:
        return f"{self._model.url}\n{self._model.name}"

    def encode(self, texts: Sequence[str], role: str) -> Matrix:
        import openai

        variable = self._model.key_variable
        if variable and not os.environ.get(variable):
            raise UnavailableError("endpoint.no_key", variable=variable)
        try:
            answer = self._client.embeddings.create(
                model=self._model.name,
                input=[text[:MAX_CHARACTERS] or " " for text in texts],
                encoding_format="float",
                extra_headers={"Authorization": f"Bearer {os.environ[variable].strip()}" if variable else openai.omit},
            )
            rows = sorted(answer.data, key=lambda row: row.index)
            vectors = np.array([row.embedding for row in rows], np.float32)
        # Only the status is passed on: a server's own message may quote the key.
        except openai.APIStatusError as error:
            raise self._failure("endpoint.refused", status=error.status_code) from None
        except openai.APIConnectionError:
            raise self._failure("endpoint.silent") from None
        except (openai.OpenAIError, AttributeError, TypeError, ValueError):
            raise self._failure("endpoint.not_vectors") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not (np.isfinite(vectors).all() and vectors.any(1).all()):
            raise self._failure("endpoint.not_vectors")
        return vectors

    @cached_property
    def _client(self) -> Any:
        import openai

        # Whatever is left out here, the client takes from OPENAI_* variables and sends to this host.
        unset: Any = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project"], openai.omit)
        return openai.OpenAI(
            base_url=self._model.url, api_key="-", default_headers=unset, timeout=TIMEOUT_SECONDS, max_retries=RETRIES
        )

    def _failure(self, key: str, **values: object) -> UnavailableError:
        return UnavailableError(key, place=urlsplit(self._model.url).netloc, **values)
