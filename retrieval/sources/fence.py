"""The Markdown fence in which a chat assistant hands a file over."""

import re

_OPENING = re.compile(r"^(`{3,}|~{3,})[ \t]*([\w+-]*)[^\n`]*\n", re.M)
_DATA_LANGUAGES = {"csv", "tsv", "json", "jsonl", "yaml", "yml"}
_MAX_CHAT = 1_000  # Characters that the assistant may say before the file.


def unfenced(text: str) -> str:
    """The file inside the fence, on the same line numbers. Any other text as it is."""
    if not (opening := _OPENING.search(text, 0, _MAX_CHAT)):
        return text
    chat, inside = text[: opening.start()], text[opening.end() :]
    # After an open quotation mark, the fence belongs to a cell or a description.
    if chat.strip() and (opening[2].lower() not in _DATA_LANGUAGES or chat.count('"') % 2):
        return text
    # The last closing mark, so that a second block is an error and is not lost in silence.
    closing = inside.rfind(f"\n{opening[1]}")
    return "\n" * (chat.count("\n") + 1) + (inside if closing < 0 else inside[: closing + 1])
