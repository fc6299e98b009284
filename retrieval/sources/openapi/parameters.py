"""An operation's inputs as one JSON Schema, ready to offer to a language model as a function."""

from typing import Any

from retrieval.sources.openapi.document import lenient, listed, typed
from retrieval.sources.openapi.references import References
from retrieval.text import clean

# Schemas may be huge or circular. Past these bounds a value is described as "anything".
_MAX_DEPTH = 6
_MAX_SCHEMAS = 300
_MAX_ENUM = 300
_MAX_TEXT = 1_000
_TYPES = {"string", "number", "integer", "boolean", "array", "object", "null"}
_TYPE_ALIASES = {"file": "string", "int": "integer", "float": "number", "bool": "boolean"}
_BOUNDS = ("minimum", "maximum")
_SIZES = ("minLength", "maxLength", "minItems", "maxItems")


def _is_true(value: Any) -> bool:
    return str(value).lower() == "true" if isinstance(value, str | bool) else False


def _scalar(value: Any) -> Any:
    value = typed(value)
    return clean(value[:_MAX_TEXT]) if isinstance(value, str) else value


class InputSchema:
    """Made anew for each operation, since it spends a budget."""

    def __init__(self, references: References) -> None:
        self._follow = references.follow
        self._budget = _MAX_SCHEMAS

    def build(self, parameters: list[Any], request_body: Any) -> dict[str, Any]:
        declared: dict[tuple[str, str], dict[str, Any]] = {}
        for parameter in parameters[:_MAX_SCHEMAS]:
            fields = self._follow(parameter)
            if isinstance(fields, dict) and isinstance(name := lenient(fields).get("name"), str):
                # An operation's own parameter comes later, and replaces the path's.
                declared[_scalar(str(name)), str(lenient(fields).get("in"))[:20].lower()] = fields
        if isinstance(body := self._follow(request_body), dict):
            declared["body", "body"] = body

        properties: dict[str, Any] = {}
        required: list[str] = []
        for (name, place), fields in declared.items():
            if place in ("header", "cookie"):  # The platform fills these, not the conversation.
                continue
            name = "body" if place == "body" else name
            name = f"{place}_{name}" if name in properties else name
            properties[name] = self._of_parameter(fields)
            if place == "path" or _is_true(lenient(fields).get("required")):
                required.append(name)
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    def _of_parameter(self, fields: dict[str, Any]) -> dict[str, Any]:
        known = lenient(fields)
        media = lenient(known.get("content"))
        preferred = next((m for kind, m in media.items() if "json" in kind), next(iter(media.values()), None))
        # Swagger 2.0 writes a plain parameter's type on the parameter itself.
        schema = self._convert(known.get("schema") or lenient(preferred).get("schema") or fields, ())
        if isinstance(description := known.get("description"), str):
            schema["description"] = _scalar(str(description))
        return schema

    def _convert(self, node: Any, trail: tuple[Any, ...]) -> dict[str, Any]:
        reference = node.get("$ref") if isinstance(node, dict) else None
        source = self._follow(node)
        self._budget -= 1
        if not isinstance(source, dict):
            return {}
        schema = self._keywords(source)
        if len(trail) >= _MAX_DEPTH or self._budget < 0 or (isinstance(reference, str) and reference in trail):
            return schema
        trail = (*trail, reference)

        if isinstance(source.get("items"), dict):
            schema["items"] = self._convert(source["items"], trail)
        if isinstance(properties := source.get("properties"), dict):
            schema["properties"] = {}
            for name, child in properties.items():
                if self._budget > 0 and not _is_true(lenient(self._follow(child)).get("readonly")):
                    schema["properties"][clean(name[:_MAX_TEXT])] = self._convert(child, trail)
        for part in listed(source.get("allOf"))[: max(self._budget, 0)]:
            _merge(schema, self._convert(part, trail))
        if choices := listed(source.get("oneOf") or source.get("anyOf"))[: max(self._budget, 0)]:
            schema["anyOf"] = [self._convert(choice, trail) for choice in choices]
        needed = [name for name in listed(source.get("required"))[:_MAX_SCHEMAS] if isinstance(name, str)]
        _merge(schema, {"required": [name for name in needed if name in schema.get("properties", ())]})
        return schema

    @staticmethod
    def _keywords(source: dict[str, Any]) -> dict[str, Any]:
        schema: dict[str, Any] = {}
        named = [kind.lower() for kind in listed(source.get("type"))[:10] if isinstance(kind, str)]
        kinds = [kind for kind in (_TYPE_ALIASES.get(kind, kind) for kind in named) if kind in _TYPES]
        if kinds:
            kinds = list(dict.fromkeys(kinds + (["null"] if _is_true(source.get("nullable")) else [])))
            schema["type"] = kinds[0] if len(kinds) == 1 else kinds
        for keyword in ("description", "format"):
            if isinstance(source.get(keyword), str):
                schema[keyword] = _scalar(str(source[keyword]))
        for keyword in _BOUNDS + _SIZES:
            value = _scalar(source[keyword]) if isinstance(source.get(keyword), str) else None
            if type(value) in (int, float) if keyword in _BOUNDS else type(value) is int and value >= 0:
                schema[keyword] = value
        values = listed(source.get("enum"))
        if 0 < len(values) <= _MAX_ENUM and not any(isinstance(value, dict | list) for value in values):
            as_text = kinds == ["string"]
            schema["enum"] = [_scalar(str(v) if as_text and v is not None else v) for v in values]
        return schema


def _merge(schema: dict[str, Any], part: dict[str, Any]) -> None:
    for keyword, value in part.items():
        if keyword == "properties":
            schema[keyword] = value | schema.get(keyword, {})
        elif keyword == "required":
            if value:
                schema[keyword] = list(dict.fromkeys([*schema.get(keyword, ()), *value]))
        else:
            schema.setdefault(keyword, value)


def input_names(schema: dict[str, Any]) -> tuple[str, ...]:
    """The parameters' names, with the body's fields in place of the body."""
    properties = schema["properties"]
    return (*(name for name in properties if name != "body"), *properties.get("body", {}).get("properties", ()))
