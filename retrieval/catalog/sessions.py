"""The owner's sign-ins. Only a digest is stored, so a copy of the catalog signs nobody in."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

from sqlalchemy import delete, insert, select

from retrieval.catalog.database import Database
from retrieval.catalog.schema import sessions


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def _in(seconds: float) -> str:
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat(timespec="seconds")


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, token: str, seconds: float) -> None:
        with self._database.write() as connection:
            connection.execute(delete(sessions).where(sessions.c.ends_at <= _in(0)))
            connection.execute(insert(sessions).values(digest=_digest(token), ends_at=_in(seconds)))

    def holds(self, token: str) -> bool:
        query = select(sessions).where(sessions.c.digest == _digest(token), sessions.c.ends_at > _in(0))
        with self._database.read() as connection:
            return connection.execute(query).first() is not None

    def end(self, token: str) -> None:
        with self._database.write() as connection:
            connection.execute(delete(sessions).filter_by(digest=_digest(token)))
