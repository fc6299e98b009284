"""Phrase tables: what callers say, and what each phrase should reach."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from retrieval.catalog.phrases import MAX_CASES, Case
from retrieval.errors import RetrievalError
from retrieval.sources.expected import Directory
from retrieval.sources.tables import Format, read_table, write_table
from retrieval.text import checked_phrase, identity, visible
from retrieval.words import Message, message

COLUMNS = {
    "phrase": (
        *("العبارة", "phrases", "utterance", "utterances", "user utterance", "user_utterance", "training phrase"),
        *("query", "user query", "user_query", "input", "user input", "user_input", "question", "text", "sentence"),
        *("prompt", "message", "example", "عبارة", "العبارات", "الجملة", "السؤال", "النص"),
    ),
    "expected": (
        *("المتوقع", "expected operation", "expected_operation", "expected intent", "expected_intent"),
        *("expected tool", "expected_tool", "operation", "operationId", "operation id", "operation_id", "intent"),
        *("intent name", "intent_name", "label", "expected output", "expected_output", "endpoint", "function"),
        *("tool", "route", "target", "ideal", "category", "العملية المتوقعة", "العملية", "النية", "القصد", "التصنيف"),
    ),
    "group": ("المجموعة", "الفئة"),
    "locked": ("مقفلة", "مقفل"),
}
_YES = {"yes", "y", "true", "1", "x", "locked", "نعم", "✓"}
_NO = {"", "no", "n", "false", "0", "لا"}
_MAX_PROBLEMS = 20

T = TypeVar("T")
NumberedRows = Iterable[tuple[int, Mapping[str, Any]]]


def read_cases(content: bytes, directory: Directory) -> list[Case]:
    rows = read_table(content, COLUMNS, ("phrase", "expected"), MAX_CASES)
    return cases_from_rows([(number, row) for number, row in rows if not _repeats_header(row)], directory)


def read_pasted_cases(text: str, directory: Directory) -> list[Case]:
    """Cells copied out of a spreadsheet often come without their header."""
    try:
        return read_cases(text.encode(errors="replace"), directory)
    except RetrievalError as error:
        if error.message.key != "table.no_header":
            raise
    separator = next((mark for mark in "\t;," if mark in text), ",")
    content = f"{separator.join(COLUMNS)}\n{text}".encode(errors="replace")
    rows = read_table(content, COLUMNS, ("phrase", "expected"), MAX_CASES)
    return cases_from_rows([(number - 1, row) for number, row in rows], directory)


def cases_from_rows(rows: NumberedRows, directory: Directory) -> list[Case]:
    def case(row: Mapping[str, str]) -> Case:
        phrase, locked = checked_phrase(row["phrase"]), identity(row.get("locked", ""))
        if not visible(row["expected"]):
            raise RetrievalError("table.no_expected")
        if locked not in _YES | _NO:
            raise RetrievalError("table.yes_or_no", value=row["locked"][:50])
        return Case(phrase, directory.expected(row["expected"]), visible(row.get("group", "")), locked in _YES, "file")

    return convert_rows(rows, case)


def write_cases(cases: Iterable[Case], directory: Directory, kind: Format, arabic: bool = False) -> bytes:
    header = [names[0] if arabic else name for name, names in COLUMNS.items()]
    yes = "نعم" if arabic else "yes"
    rows = ([case.phrase, directory.written(case.expected), case.group, yes if case.locked else ""] for case in cases)
    return write_table(header, rows, kind, arabic)


def convert_rows(rows: NumberedRows, convert: Callable[[Mapping[str, Any]], T]) -> list[T]:
    """Every row or none: the error lists each bad row by its number."""
    converted: list[T] = []
    problems: list[Message] = []
    for number, row in rows:
        try:
            converted.append(convert(row))
        except RetrievalError as error:
            problems.append(message("table.row", row=str(number), problem=error.message))
            if len(problems) == _MAX_PROBLEMS:
                problems.append(message("table.more_problems"))
                break
    if problems:
        raise RetrievalError("table.bad_rows", *problems)
    return converted


def _repeats_header(row: Mapping[str, str]) -> bool:
    return all(identity(row[name][:20]) in map(identity, (name, *COLUMNS[name])) for name in ("phrase", "expected"))
