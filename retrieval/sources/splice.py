"""Setting keys in JSON text, with every other character left as it is."""

import json
import re
from collections.abc import Mapping
from typing import Any

from retrieval.sources.trees import json_text

Steps = tuple[str | int, ...]  # From the root: the keys of objects, and the positions in arrays.
Edit = tuple[int, int, str]  # A start, an end, and the text to put between them.

_SPACE = re.compile(r"[ \t\r\n]*")
_FIRST_INDENT = re.compile(r"\s*[\[{][ \t]*[\r\n]+([ \t]+)")
_DECODER = json.JSONDecoder(strict=False, parse_int=str)


def splice_json(text: str, changes: Mapping[Any, Mapping[str, Any]]) -> str:
    """`changes` gives, by the `Steps` to an object, the keys to set on it. New values follow the file's layout.

    Raises `json.JSONDecodeError` for text that is not strict JSON.
    """
    walk = _Walk(text, changes)
    walk.value(walk.after_space(0), ())
    return edited(text, walk.edits)


def edited(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


def indent_of(text: str) -> str:
    """One level of a JSON file's indentation."""
    return match[1] if (match := _FIRST_INDENT.match(text)) else "  "


class _Walk:
    """Goes into only those containers that lead to a change."""

    def __init__(self, text: str, changes: Mapping[Steps, Mapping[str, Any]]) -> None:
        self.edits: list[Edit] = []
        self._text, self._changes, self._indent = text, changes, indent_of(text)
        self._on_the_way = {steps[:length] for steps in changes for length in range(len(steps) + 1)}
        self._escaped = text.isascii() and "\\u" in text

    def after_space(self, position: int) -> int:
        return match.end() if (match := _SPACE.match(self._text, position)) else position

    def value(self, start: int, steps: Steps) -> int:
        """Returns where the value ends."""
        if steps in self._on_the_way and self._text.startswith("{", start):
            return self._object(start, steps)
        if steps in self._on_the_way and self._text.startswith("[", start):
            return self._array(start, steps)
        return _DECODER.raw_decode(self._text, start)[1]

    def _past(self, mark: str, position: int) -> int:
        if not self._text.startswith(mark, position := self.after_space(position)):
            raise json.JSONDecodeError(f"Expecting {mark}", self._text, position)
        return position + 1

    def _array(self, start: int, steps: Steps) -> int:
        end, index = start + 1, 0
        while not self._text.startswith("]", self.after_space(end)):
            end = self.value(self.after_space(self._past(",", end) if index else end), (*steps, index))
            index += 1
        return self._past("]", end)

    def _object(self, start: int, steps: Steps) -> int:
        text, fields = self._text, self._changes.get(steps, {})
        end, gap, colon, keys = start + 1, "", ": ", set[str]()
        while not text.startswith("}", self.after_space(end)):
            before = self._past(",", end) if keys else end
            key, key_end = _DECODER.raw_decode(text, key_start := self.after_space(before))
            value_start = self.after_space(self._past(":", key_end))
            gap, colon = text[before:key_start], ":" + " " * text.startswith(" ", value_start - 1)
            if not isinstance(key, str):
                raise json.JSONDecodeError("Expecting a key", text, key_start)
            keys.add(key)
            if key in fields:
                end = _DECODER.raw_decode(text, value_start)[1]
                self.edits.append((value_start, end, self._written(fields[key], gap, colon)))
            else:
                end = self.value(value_start, (*steps, key))
        new = [f"{json.dumps(k)}{colon}{self._written(v, gap, colon)}" for k, v in fields.items() if k not in keys]
        if new:
            self.edits.append((end, end, f",{gap or colon[1:]}".join([""] * bool(keys) + new)))
        return self._past("}", end)

    def _written(self, value: Any, gap: str, colon: str) -> str:
        """`gap` is the space before the object's keys."""
        margin = re.search(r"(\r\n|\r|\n)[ \t]*\Z", gap)
        return json_text(value, self._indent if margin else "", margin[0] if margin else "", colon, self._escaped)
