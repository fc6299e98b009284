"""CSV and xlsx files, in as people save them, and out so that Excel reads them as text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal

from retrieval.errors import RetrievalError
from retrieval.text import clean, identity

Format = Literal["csv", "xlsx"]
Line = tuple[int, list[str]]  # A row's number as the user's spreadsheet shows it, and its cells.

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 2**20
_MAX_UNPACKED = 200 * 2**20
_MAX_COLUMNS = 100
_HEADER_WITHIN = 50
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")

csv.field_size_limit(MAX_BYTES)  # So that an overlong cell meets this product's own limits.


def read_table(
    content: bytes, columns: Mapping[str, Sequence[str]], required: Sequence[str], max_rows: int
) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header, with their numbers. `columns` lists the headers that each goes by."""
    if len(content) > MAX_BYTES:
        raise RetrievalError("table.too_large", limit=MAX_MEGABYTES)
    by_header = {identity(header): name for name, headers in columns.items() for header in (name, *headers)}
    for lines in _sheets(content) if content.startswith(b"PK\x03\x04") else _csv_readings(content):
        try:
            header = _find_header(lines, by_header, required)
        except RetrievalError as error:
            if error.message.key != "table.bad_quotes":  # With the wrong separator, good quotes look bad.
                raise
            continue
        if header:
            return _rows_under(header, lines, max_rows)
    raise RetrievalError("table.no_header", columns=", ".join(required))


def _find_header(lines: Iterator[Line], by_header: Mapping[str, str], required: Sequence[str]) -> list[str] | None:
    for number, cells in islice(lines, _HEADER_WITHIN):
        header = [by_header.get(identity(cell[:100]), "") for cell in cells]
        if all(name in header for name in required):
            if twice := [name for name in header if name and header.count(name) > 1]:
                raise RetrievalError("table.column_twice", row=number, column=twice[0])
            return header
    return None


def _rows_under(header: list[str], lines: Iterator[Line], max_rows: int) -> list[tuple[int, dict[str, str]]]:
    rows = []
    for number, cells in lines:
        row = {name: clean(cell) for name, cell in zip(header, cells + [""] * len(header), strict=False) if name}
        if any(row.values()):
            rows.append((number, row))
        if len(rows) > max_rows:
            raise RetrievalError("table.too_many_rows", limit=max_rows)
    if not rows:
        raise RetrievalError("table.empty")
    return rows


def _csv_readings(content: bytes) -> Iterator[Iterator[Line]]:
    if content.startswith(_OLD_EXCEL):
        raise RetrievalError("table.not_xlsx")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RetrievalError("table.not_utf8") from error
    if "\0" in text[:100]:
        raise RetrievalError("table.not_utf8")
    if not text.strip():
        raise RetrievalError("table.empty")
    return (_csv_lines(text, separator) for separator in ",;\t،")


def _csv_lines(text: str, separator: str) -> Iterator[Line]:
    number = 0
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells):
                yield number, [_unguarded(cell) for cell in cells[:_MAX_COLUMNS]]
    except csv.Error as error:
        raise RetrievalError("table.bad_quotes", row=number + 1) from error


def _sheets(content: bytes) -> list[Iterator[Line]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
                raise RetrievalError("table.too_large", limit=MAX_MEGABYTES)
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which are not read.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise RetrievalError("table.not_xlsx") from error

    def lines(title: str) -> Iterator[Line]:
        sheet = book[title]
        sheet.reset_dimensions()  # Some programs write them wrong.
        try:
            for number, values in enumerate(sheet.iter_rows(max_col=_MAX_COLUMNS, values_only=True), 1):
                if any(value is not None for value in values):
                    yield number, ["" if value is None else str(value).replace("_x000D_", "") for value in values]
        except (zipfile.BadZipFile, ValueError, IndexError, SyntaxError) as error:
            raise RetrievalError("table.not_xlsx") from error

    return [lines(sheet.title) for sheet in book.worksheets]


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA_START.match(cell) else cell


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]], kind: Format, rtl: bool = False) -> bytes:
    if kind == "csv":
        text = io.StringIO()
        csv.writer(text).writerows([_guarded(cell) for cell in row] for row in [header, *rows])
        return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Arabic.

    import openpyxl
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.sheet_view.rightToLeft, sheet.freeze_panes = rtl, "A2"
    wrapped, widths = Alignment(wrap_text=True, vertical="top"), [12] * len(header)
    for row_number, row in enumerate([header, *rows], 1):
        for column, value in enumerate(row):
            cell = sheet.cell(row_number, column + 1, value)  # type: ignore[call-overload]
            cell.alignment = wrapped
            if isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"  # Text now, and after the user edits it.
                widths[column] = max(widths[column], min(len(value) + 2, 60))
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.cell(1, column).font = Font(bold=True)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
