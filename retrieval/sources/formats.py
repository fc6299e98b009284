"""The formats that tools come in."""

from retrieval.catalog.records import Kind
from retrieval.errors import RetrievalError
from retrieval.sources.openapi.document import Parser
from retrieval.sources.openapi.source import OpenApi
from retrieval.sources.source import Source, Spec

SOURCES: dict[Kind, Source] = {source.kind: source for source in (OpenApi(),)}


def read_spec(content: bytes) -> Spec:
    document = Parser().parse(content)
    for source in SOURCES.values():
        if source.detects(document):
            return source.read(content, document)
    raise RetrievalError("spec.not_openapi")
