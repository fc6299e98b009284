"""The vector cache. The first vector stored for a text stays, so every process scores it alike."""

from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, insert, select

from retrieval.catalog.database import Database
from retrieval.catalog.schema import vectors

_LOOK_UP = select(vectors).where(vectors.c.digest.in_(bindparam("digests", expanding=True)))
_STORE = insert(vectors)
_DIGESTS_PER_QUERY = 500


class Vectors:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, digests: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with self._database.read() as connection:
            for start in range(0, len(digests), _DIGESTS_PER_QUERY):
                rows = connection.execute(_LOOK_UP, {"digests": digests[start : start + _DIGESTS_PER_QUERY]})
                found.update((row.digest, row.vector) for row in rows)
        return found

    def add(self, offered: Mapping[str, bytes]) -> dict[str, bytes]:
        """Returns what the cache holds now, which another process may have stored first."""
        with self._database.write(durable=False) as connection:
            held = self.get(list(offered))
            if rows := [{"digest": d, "vector": v} for d, v in offered.items() if d not in held]:
                connection.execute(_STORE, rows)
        return {**offered, **held}
