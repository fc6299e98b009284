"""OpenAPI and Swagger, as a source of tools."""

from collections.abc import Sequence
from typing import Any

from retrieval.catalog.records import Item, Kind
from retrieval.sources.openapi.document import lenient
from retrieval.sources.openapi.export import Export
from retrieval.sources.openapi.reader import Reader
from retrieval.sources.source import Source, Spec


class OpenApi(Source):
    kind: Kind = "openapi"

    def detects(self, document: Any) -> bool:
        return bool(lenient(document).keys() & {"openapi", "swagger", "paths"})

    def read(self, content: bytes, document: Any) -> Spec:
        return Reader(document).read(content)

    def export(self, content: bytes, items: Sequence[Item], boilerplate: Sequence[str] | None = None) -> bytes:
        return Export(content, items, boilerplate).openapi().encode(errors="replace")
