"""Arabic as typed or transcribed, put into the standard spelling that the models know best."""

import re
from functools import cache
from pathlib import Path

from retrieval.text import ARABIC_WORD, fold


@cache
def _usual_spellings() -> dict[str, str]:
    """Each folded word's most frequent spelling. Folded text itself costs the model about four points."""
    from wordfreq import iter_wordlist

    spellings: dict[str, str] = {}
    for word in iter_wordlist("ar", "small"):
        spellings.setdefault(fold(word), word)
    return spellings


@cache
def _standard_words() -> dict[str, str]:
    """dialect.tsv: a standard word, then dialect words that have no other common meaning."""
    lines = Path(__file__).with_name("dialect.tsv").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("\t") for line in lines)
    return {fold(word): standard for standard, dialect in pairs for word in dialect.split()}


def _standard(match: re.Match[str]) -> str:
    word, standard, usual = match[0], _standard_words(), _usual_spellings()
    if word in standard:
        return standard[word]
    if word not in usual and word.startswith("و") and word[1:] in standard:
        return "و" + standard[word[1:]]
    return usual.get(word, word)


def standardise(text: str) -> str:
    """Depends on the folded text alone, so no variant of a spelling can change a result."""
    return ARABIC_WORD.sub(_standard, fold(text))
