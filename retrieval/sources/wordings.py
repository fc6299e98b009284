"""A tool's summaries, descriptions and examples as a spreadsheet, out and back."""

from collections.abc import Mapping

from retrieval.catalog.records import TEXT_FIELDS, Item, Target, Wording
from retrieval.errors import RetrievalError
from retrieval.sources.expected import Directory
from retrieval.sources.openapi.limits import MAX_OPERATIONS
from retrieval.sources.phrases import convert_rows
from retrieval.sources.tables import Format, read_table, write_table
from retrieval.text import lines_of

_COLUMNS = {"operation": ("العملية",), "summary": ("الملخص",), "description": ("الوصف",), "examples": ("الأمثلة",)}
_EXCEL_CELL = 32_767


def write_wordings(directory: Directory, kind: Format, arabic: bool = False) -> bytes:
    header = [names[0] if arabic else name for name, names in _COLUMNS.items()]
    return write_table(
        header, ([item.key, *_cells(item.wording).values()] for item in directory.items.values()), kind, arabic
    )


def _cells(wording: Wording) -> dict[str, str]:
    cells = {"summary": wording.summary, "description": wording.description, "examples": "\n".join(wording.examples)}
    return {name: text[:_EXCEL_CELL].strip() for name, text in cells.items()}


def read_wordings(content: bytes, directory: Directory) -> list[tuple[Item, Wording]]:
    """The rows that differ from the tool. A row or a column that is left out changes nothing."""
    seen: set[Target] = set()

    def draft(row: Mapping[str, str]) -> tuple[Item, Wording]:
        item = directory.items[directory.target(row["operation"])]
        if item.target in seen:
            raise RetrievalError("table.operation_twice", key=item.key)
        seen.add(item.target)
        # Compared with the cell as it went out, so that text too long for Excel is not cut on its return.
        edited = {name: row[name] for name, cell in _cells(item.wording).items() if row.get(name, cell) != cell}
        summary, description = (edited.get(name, getattr(item.wording, name)) for name in TEXT_FIELDS)
        examples = tuple(lines_of(edited["examples"])) if "examples" in edited else item.wording.examples
        return item, Wording(summary, description, examples)

    drafts = convert_rows(read_table(content, _COLUMNS, ("operation",), MAX_OPERATIONS), draft)
    return [(item, wording) for item, wording in drafts if wording != item.wording]
