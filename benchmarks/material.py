"""Specs and phrases of any size, for the speed benchmark."""

import csv
import json
import random
from collections.abc import Iterator
from itertools import count, islice, product
from pathlib import Path

_VERBS = "List Create Delete Approve Export Archive Translate Schedule Share Audit"
_KINDS = "open late shared draft signed urgent foreign monthly disputed archived"
_THINGS = (
    "invoices tickets recipes vehicles patients lessons contracts photos shifts warehouses "
    "cards transfers refunds flights rooms parcels alarms playlists loans policies"
)
_PLACES = "Cairo Riyadh Amman Rabat Muscat Doha Tunis Beirut Kuwait Algiers"


def spec(size: int, mark: str = "") -> bytes:
    """Up to 20,000 operations, no two alike. `mark` ends every summary."""
    subjects = list(product(*(words.split() for words in (_VERBS, _KINDS, _THINGS, _PLACES))))
    random.Random(0).shuffle(subjects)
    paths = {
        f"/{place.lower()}/{things}/{kind}/{verb.lower()}": {
            "post": {
                "summary": f"{verb} the {kind} {things} in {place} {mark}".strip(),
                "parameters": [{"name": "reference", "in": "query", "schema": {"type": "string"}}],
                "responses": {"200": {"description": "Done"}},
            }
        }
        for verb, kind, things, place in subjects[:size]
    }
    return json.dumps({"openapi": "3.0.3", "info": {"title": "Offices"}, "paths": paths}).encode()


class Phrases:
    """Real callers' phrases in both languages. Each is handed out once: a later round gets a number added."""

    def __init__(self, data: Path) -> None:
        files = sorted(data.glob("*/cases*.csv"))
        rows = (row for file in files for row in csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))
        known = sorted({row["phrase"] for row in rows})
        random.Random(0).shuffle(known)
        self._stream: Iterator[str] = (f"{phrase} {turn or ''}".strip() for turn in count() for phrase in known)

    def take(self, size: int) -> list[str]:
        return list(islice(self._stream, size))
