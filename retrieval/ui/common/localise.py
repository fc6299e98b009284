"""Sentences and users' text in the reader's language, each made safe for where it goes."""

import re
from datetime import datetime, timedelta
from typing import Any

import streamlit as st

from retrieval import views
from retrieval.ui.common.place import language
from retrieval.words import Message, say


def literal(text: str) -> str:
    """For labels and alerts, which parse Markdown. Escapes still leave links and emoji; a code span does not."""
    text = " ".join(text.split()).replace(":material/", ":material\u2060/") or "—"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def t(key: str | Message, /, **values: Any) -> str:
    """A sentence for anything that parses Markdown."""
    return (key if isinstance(key, Message) else Message(key, values)).text(language(), literal)


def plain(key: str | Message, /, **values: Any) -> str:
    """A sentence for HTML parts, charts, placeholders and the options of a select box."""
    return say(language(), key.key, **key.values) if isinstance(key, Message) else say(language(), key, **values)


def show(macro: str, /, *arguments: Any, **options: Any) -> None:
    # Streamlit refuses an empty body, and a part may have nothing to say.
    if html := views.part(macro, language(), *arguments, **options).strip():
        st.html(html)


def local_time(stored: str) -> str:
    return (datetime.fromisoformat(stored) - timedelta(minutes=st.context.timezone_offset or 0)).strftime(
        "%Y-%m-%d %H:%M"
    )
