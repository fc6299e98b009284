"""Text as people type it: what is storable, what counts as the same phrase, and the limits."""

import re
import unicodedata
from collections.abc import Iterable

from retrieval.errors import RetrievalError

MAX_PHRASE = 2_000
MAX_NAME = 80
MAX_DESCRIPTION = 20_000
MAX_EXAMPLES = 500

ARABIC_WORD = re.compile("[\u0621-\u064a\u0671-\u06d3]+")
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = "\u061c\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_DECORATION = re.compile(f"[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0640{_INVISIBLE}]")
_LETTER_FORMS = str.maketrans("أإآٱىیةؤئک٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ااااييهويك01234567890123456789")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\W_]+")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟])\s+|\n| \| ")


def clean(text: str) -> str:
    """Drop what a database or a spreadsheet cannot hold, and use one kind of line end."""
    return _UNSTORABLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def visible(text: str) -> str:
    """One line, without the direction marks that copying out of an Arabic document brings along."""
    return " ".join(re.sub(f"[{_INVISIBLE}]", "", clean(text)).split())


def fold(text: str) -> str:
    """One spelling for all the ways in which the same Arabic is typed or transcribed."""
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", text)).translate(_LETTER_FORMS)
    text = " ".join(text.split())
    end = len(text)
    while end and unicodedata.category(text[end - 1])[0] in "PZ":
        end -= 1
    return text[:end]


def identity(phrase: str) -> str:
    """Equal for two phrases that differ only in spelling, case and punctuation."""
    folded = fold(phrase).casefold()
    return " ".join(re.findall(r"\w+", folded)) or folded


def distinct(phrases: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for phrase in phrases:
        first.setdefault(identity(phrase), phrase)
    return tuple(first.values())


def words_of(identifier: str) -> list[str]:
    """`getHTTPStatus` and `/http_status` as lower-case words."""
    return [word.lower() for word in _WORD_BREAK.split(identifier) if word]


def split_sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_BREAK.split(text) if (sentence := " ".join(part.split()))]


def is_arabic(text: str) -> bool:
    return sum(map(len, ARABIC_WORD.findall(text))) * 3 > sum(map(str.isalpha, text))


def in_language(text: str, language: str) -> str:
    """Of a text written as `English | العربية`, the reader's half. Any other text whole."""
    parts = [part.strip() for part in text.split(" | ") if part.strip()]
    return " | ".join([part for part in parts if is_arabic(part) == (language == "ar")] or parts)


def checked_phrase(phrase: str) -> str:
    if len(phrase) > MAX_PHRASE:
        raise RetrievalError("input.phrase_too_long", length=len(phrase), limit=MAX_PHRASE)
    phrase = clean(phrase)
    if not fold(phrase):
        raise RetrievalError("input.phrase_empty")
    return phrase


def checked_name(name: str) -> str:
    name = visible(name)
    if not name:
        raise RetrievalError("input.name_empty")
    if len(name) > MAX_NAME:
        raise RetrievalError("input.name_too_long", limit=MAX_NAME)
    return name


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
