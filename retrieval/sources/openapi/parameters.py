"""An operation's inputs as one JSON Schema, under the spec's own names."""

from typing import Any

from retrieval.sources.openapi.document import lenient
from retrieval.sources.openapi.keywords import is_true, text_of
from retrieval.sources.openapi.references import References
from retrieval.sources.openapi.schemas import MAX_SCHEMAS, Inliner


class InputSchema:
    def __init__(self, references: References) -> None:
        self._references, self._follow = references, references.follow

    def build(self, parameters: list[Any], request_body: Any) -> dict[str, Any]:
        declared: dict[tuple[str, str], dict[str, Any]] = {}
        for parameter in parameters[: MAX_SCHEMAS // 2]:
            fields = self._follow(parameter)
            if isinstance(fields, dict) and isinstance(name := lenient(fields).get("name"), str):
                # An operation's own parameter comes later, and replaces the path's.
                declared[text_of(name), str(lenient(fields).get("in"))[:20].lower()] = fields
        if isinstance(body := self._follow(request_body), dict):
            declared["body", "body"] = body

        inputs: dict[str, dict[str, Any]] = {}
        required: list[str] = []
        for (name, place), fields in declared.items():
            if place in ("header", "cookie"):  # The platform fills these, not the conversation.
                continue
            name = "body" if place == "body" else name
            name = f"{place}_{name}" if name in inputs else name
            inputs[name] = fields
            if (place == "path" or is_true(lenient(fields).get("required"))) and name not in required:
                required.append(name)
        schemas = Inliner(self._references).inlined([self._schema_of(fields) for fields in inputs.values()])
        properties = dict(zip(inputs, schemas, strict=True))
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    def _schema_of(self, fields: dict[str, Any]) -> Any:
        known = lenient(fields)
        media = lenient(known.get("content"))
        preferred = next((m for kind, m in media.items() if "json" in kind), next(iter(media.values()), None))
        # Swagger 2.0 writes a plain parameter's type on the parameter itself.
        schema = known.get("schema") or lenient(self._follow(preferred)).get("schema") or fields
        description = known.get("description")
        return {"description": description, "allOf": [schema]} if isinstance(description, str) else schema


def input_names(schema: dict[str, Any]) -> tuple[str, ...]:
    """The parameters' names, with the body's fields in place of the body."""
    properties = schema["properties"]
    return (*(name for name in properties if name != "body"), *properties.get("body", {}).get("properties", ()))
