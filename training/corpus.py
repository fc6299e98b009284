"""The model-written text that the adapters learn from."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
VARIETIES = {
    "st": "standard",
    "gf": "Gulf",
    "eg": "Egyptian",
    "lv": "Levantine",
    "iq": "Iraqi",
    "ma": "Moroccan",
    "tn": "Tunisian",
    "az": "Arabizi",
    "mx": "mixed",
}


@dataclass(frozen=True)
class Row:
    """One meaning. A word list's rows have no summary."""

    domain: str
    summary: str
    english: str
    arabic: tuple[tuple[str, str], ...]  # A variety's tag, and the text in it.


def phrase_rows(folder: Path = FOLDER) -> list[Row]:
    """Lines of `summary, english, tag:text, …`."""
    return [Row(file.stem, cells[0], cells[1], _tagged(cells[2:], file)) for file, cells in _lines(folder / "corpus")]


def word_rows(folder: Path = FOLDER) -> list[Row]:
    """Lines of `english, tag:text, …`."""
    return [Row(file.stem, "", cells[0], _tagged(cells[1:], file)) for file, cells in _lines(folder / "words")]


def _lines(folder: Path) -> list[tuple[Path, list[str]]]:
    return [
        (file, [cell.strip() for cell in line.split("\t")])
        for file in sorted(folder.glob("*.tsv"))
        for line in file.read_text(encoding="utf-8").splitlines()
        if line.strip()
    ]


def _tagged(cells: list[str], file: Path) -> tuple[tuple[str, str], ...]:
    pairs = tuple((tag, text.strip()) for tag, _, text in (cell.partition(":") for cell in cells))
    if not pairs or any(tag not in VARIETIES or not text for tag, text in pairs):
        raise ValueError(f"{file.name}: each of these cells must be a variety's tag, a colon and a text: {cells}")
    return pairs
