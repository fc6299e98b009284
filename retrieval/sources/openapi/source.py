"""OpenAPI and Swagger, as a source of tools."""

from collections.abc import Sequence
from typing import Any

from retrieval.catalog.records import Item, Kind
from retrieval.errors import RetrievalError
from retrieval.sources.openapi.document import lenient
from retrieval.sources.openapi.export import Export
from retrieval.sources.openapi.reader import Reader
from retrieval.sources.source import Spec


class OpenApi:
    kind: Kind = "openapi"

    def detects(self, document: Any) -> bool:
        root = lenient(document)
        if "_postman_id" in lenient(root.get("info")) or "item" in root or "collection" in root:
            raise RetrievalError("spec.postman")
        return bool(root.keys() & {"openapi", "swagger", "paths"})

    def read(self, content: bytes, document: Any) -> Spec:
        return Reader(document).read(content)

    def export(self, content: bytes, items: Sequence[Item], boilerplate: Sequence[str] | None = None) -> str:
        return Export(content, items, boilerplate).openapi()
