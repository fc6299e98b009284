"""HTML templates. Everything put into one is escaped, so users' text stays text."""

from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from retrieval.text import in_language
from retrieval.words import LANGUAGE_NAMES, Message, isolate, say

FOLDER = Path(__file__).parent
FONT_FOLDER = Path(str(getattr(find_spec("fontpkg_ibm_plex_sans_arabic"), "origin", ""))).with_name("files")


def percent(value: float | None) -> str:
    return "—" if value is None else f"\u2066{value:.0f}%\u2069"


@cache
def _environment(language: str) -> Environment:
    def translate(key: str | Message, /, **values: object) -> str:
        return key.text(language, isolate) if isinstance(key, Message) else say(language, key, **values)

    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"t": translate, "language": language, "direction": "rtl" if language == "ar" else "ltr"}
    environment.globals |= {"language_names": LANGUAGE_NAMES}
    environment.filters |= {"percent": percent, "in_language": partial(in_language, language=language)}
    return environment


def render(template: str, language: str, /, **values: Any) -> str:
    return _environment(language).get_template(template).render(values)


def part(macro: str, language: str, /, *arguments: Any, **options: Any) -> str:
    """One of the macros in parts.html."""
    return str(getattr(_environment(language).get_template("parts.html").module, macro)(*arguments, **options))
