"""Users' tuning, carried back into the spec or written as an OpenAPI Overlay."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Any

import yaml

from retrieval.catalog.records import TEXT_FIELDS, Item
from retrieval.errors import RetrievalError
from retrieval.sources.openapi.bundle import FILES_KEY
from retrieval.sources.openapi.document import Parser, decode, lenient, typed
from retrieval.sources.openapi.reader import BOILERPLATE_KEY, ENABLED_KEY, EXAMPLES_KEY, Reader
from retrieval.sources.openapi.references import Location, References
from retrieval.sources.openapi.splice import splice


def is_json(text: str) -> bool:
    return text[:1000].lstrip().startswith("{")


class Export:
    def __init__(self, content: bytes, items: Sequence[Item], boilerplate: Sequence[str] | None) -> None:
        """`boilerplate` is given where the tuned text alone would no longer yield the same."""
        self._text, self._document = decode(content), Parser().parse(content)
        self._changes: dict[Location, dict[str, Any]] = {}
        self._inlined: dict[Location, Any] = {}
        self._as_in_split_spec: dict[Location, Location] = {}

        reader, references = Reader(self._document), References(self._document)
        imported = {item.key: item for item in reader.read(content).items}
        uses = Counter(place.defined_at for place in reader.places.values())
        methods = Counter(place.path_item for place in reader.places.values())
        for item in items:
            place = reader.places[item.key]
            path_item = references.follow(_at(self._document, place.path_item))
            written = _at(path_item, place.within)
            if fields := _fields(item, imported[item.key], written, lenient(references.follow(written))):
                home = place.defined_at
                # A path item that other paths share gets a copy of its own.
                if uses[home] > methods[place.path_item] or _at(self._document, home + place.within) is not written:
                    home = place.path_item
                    self._inlined[home] = path_item
                self._changes[home + place.within] = fields
                if home[0] == FILES_KEY:
                    self._as_in_split_spec[home + place.within] = ("paths", place.path_item[-1], *place.within)
        if boilerplate is not None:
            self._changes[()] = {BOILERPLATE_KEY: list(boilerplate)}

    def openapi(self) -> str:
        if not self._changes:
            return self._text
        tuned = self._document
        for location, fields in [*self._inlined.items(), *self._changes.items()]:
            tuned = _updated(tuned, location, fields, replacing=location in self._inlined)
        tuned = typed(tuned)
        if not is_json(self._text):
            # In place, which keeps comments and layout. Where an alias is involved that can change
            # other operations too, so the result is read back.
            spliced = splice(self._text, self._changes)
            try:
                if typed(Parser().parse(spliced.encode())) == tuned:
                    return spliced
            except RetrievalError:
                pass
        return self._dump(tuned)

    def overlay(self, title: str) -> str:
        actions: list[dict[str, Any]] = []
        for location, path_item in self._inlined.items():
            actions.append({"target": _json_path((*location, "$ref")), "remove": True})
            actions.append({"target": _json_path(location), "update": typed(path_item)})
        for location, fields in self._changes.items():
            target = self._as_in_split_spec.get(location, location)
            # An update appends to a list, so the old list goes first.
            lists = [name for name, value in fields.items() if isinstance(value, list)]
            actions += [{"target": _json_path((*target, name)), "remove": True} for name in lists]
            actions.append({"target": _json_path(target), "update": fields})
        actions = actions or [{"target": "$", "update": {}}]  # The format asks for at least one.
        return self._dump({"overlay": "1.0.0", "info": {"title": title, "version": "1"}, "actions": actions})

    def _dump(self, tree: Any) -> str:
        if is_json(self._text):
            return json.dumps(tree, ensure_ascii=False, indent=2) + "\n"
        return yaml.dump(tree, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False, width=120)


def _fields(item: Item, imported: Item, written: Any, operation: dict[str, Any]) -> dict[str, Any]:
    """What to set on the operation, under the spelling that the spec uses."""
    fields: dict[str, Any] = {}
    texts = {name: getattr(item.wording, name) for name in TEXT_FIELDS}
    if changed := [name for name, text in texts.items() if text != getattr(imported.wording, name)]:
        # Text that came from the path stops applying once the operation has any of its own.
        fields = {name: text for name, text in texts.items() if name in changed or (text and not operation.get(name))}
    if item.wording.examples != imported.wording.examples:
        fields[EXAMPLES_KEY] = list(item.wording.examples)
    if item.state != imported.state:
        fields[ENABLED_KEY] = item.state == "on"
    spelling = {key.strip().lower(): key for key in written or ()}
    return {spelling.get(name, name): value for name, value in fields.items()}


def _at(node: Any, location: Location) -> Any:
    return reduce(lambda parent, step: parent.get(step) if isinstance(parent, dict) else None, location, node)


def _updated(node: Any, location: Location, fields: dict[str, Any], *, replacing: bool) -> Any:
    """Copies along the way, since aliases share their nodes."""
    if not location:
        return fields if replacing else (node or {}) | fields
    return node | {location[0]: _updated(node.get(location[0]), location[1:], fields, replacing=replacing)}


def _json_path(location: Location) -> str:
    return "$" + "".join("['" + step.replace("\\", "\\\\").replace("'", "\\'") + "']" for step in location)
