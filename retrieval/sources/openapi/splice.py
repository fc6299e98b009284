"""Setting keys in YAML text, with every other character left as it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from retrieval.sources.openapi.document import yaml_events
from retrieval.sources.openapi.references import Location
from retrieval.sources.splice import Edit, edited
from retrieval.sources.trees import yaml_text


@dataclass
class _Open:
    location: Location
    start: Any
    first_key: Any = None
    key: Any = None  # The event of the key whose value is being read.
    values: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # From each key's end to its value's.


def splice_yaml(text: str, changes: Mapping[Location, Mapping[str, Any]]) -> str:
    line_starts = [0, *(match.end() for match in re.finditer("\r\n|[\r\n\u2028\u2029]", text)), len(text)]
    newline = "\r\n" if "\r\n" in text else "\n"

    def offset(mark: Any) -> int:
        return int(line_starts[mark.line] + mark.column)

    edits: list[Edit] = []
    for mapping in _mappings(text, changes):
        for name, value in changes[mapping.location].items():
            written = yaml_text(value, flow=True)
            if name in mapping.values:
                start, end = map(offset, mapping.values[name])
                edits.append((start, start + len(text[start:end].rstrip()), f": {written}"))
            elif mapping.start.flow_style:
                start = offset(mapping.start.end_mark)
                edits.append((start, start, f"{name}: {written}, "))
            else:
                start, indent = offset(mapping.first_key.start_mark), " " * mapping.first_key.start_mark.column
                edits.append((start, start, f"{name}: {written}{newline}{indent}"))
    return edited(text, edits)


def _mappings(text: str, wanted: Mapping[Location, Any]) -> list[_Open]:
    found: list[_Open] = []
    stack: list[_Open] = []
    last_end = None
    for event in yaml_events(text):
        if isinstance(event, yaml.CollectionStartEvent):
            step = getattr(stack[-1].key, "value", "-") if stack else None
            stack.append(_Open(() if step is None else (*stack[-1].location, step), event))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            # A block's own end mark lies at the next key, beyond any comments between.
            last_end = event.end_mark if closed.start.flow_style else last_end
            if closed.location in wanted and isinstance(event, yaml.MappingEndEvent):
                found.append(closed)
        elif isinstance(event, yaml.NodeEvent):
            last_end = event.end_mark
        if stack and isinstance((parent := stack[-1]).start, yaml.MappingStartEvent):
            if parent.key is None:
                parent.key, parent.first_key = event, parent.first_key or event
            else:
                parent.values[getattr(parent.key, "value", "")] = (parent.key.end_mark, last_end)
                parent.key = None
    return found
