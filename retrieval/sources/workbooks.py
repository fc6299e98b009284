"""The visible sheets of an xlsx workbook, as rows of text."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, Self

from retrieval.errors import RetrievalError

Line = tuple[int, list[str]]  # A row's number as the user's spreadsheet shows it, and its cells.

MAX_MEGABYTES = 20
MAX_COLUMNS = 100
_MAX_UNPACKED = 200 * 2**20
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, IndexError, ValueError, OSError, SyntaxError)


class _RowOfSheet(int):
    """A row's number that names its sheet when it is printed."""

    sheet: str

    def on(self, sheet: str) -> Self:
        self.sheet = sheet
        return self

    def __str__(self) -> str:
        return f"{int(self)} ({self.sheet})"


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def sheets(content: bytes) -> list[Iterator[Line]]:
    """The rows of every visible sheet. A merged cell holds for all of its rows."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
                raise RetrievalError("table.too_large", limit=MAX_MEGABYTES)
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which are not read.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except _DAMAGE as error:
        raise RetrievalError("table.not_xlsx") from error
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [_lines(sheet, named=len(shown) > 1) for sheet in shown]


def _lines(sheet: Any, *, named: bool) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs write them wrong.
    held: dict[int, tuple[int, str]] = {}  # By column: the last row of a merged cell, and its text.
    try:
        merges = _merges(sheet)
        for number, values in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), 1):
            if all(value is None for value in values):
                continue
            cells = ["" if value is None else str(value).replace("_x000D_", "") for value in values]
            held |= {column: (last_row, cells[column]) for column, last_row in merges.get(number, ())}
            for column, (last_row, text) in held.items():
                if number <= last_row:
                    cells[column] = text
            yield _RowOfSheet(number).on(sheet.title) if named else number, cells
    except _DAMAGE as error:
        raise RetrievalError("table.not_xlsx") from error


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row: each merged cell's column and last row.

    openpyxl reports them only in the mode that builds every cell, a million for one merged column.
    """
    from openpyxl.worksheet.cell_range import CellRange

    merges: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        for match in _MERGED.finditer(source.read()):
            merged = CellRange(match[1].decode())
            if merged.min_col <= MAX_COLUMNS:
                merges.setdefault(merged.min_row, []).append((merged.min_col - 1, merged.max_row))
    return merges
