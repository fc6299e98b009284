"""Workshops, and what their guests said. Each workshop belongs to one suite."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, func, insert, select, update

from retrieval.catalog.database import Database
from retrieval.catalog.records import Target, new_id, now
from retrieval.catalog.schema import agents, remarks, suites, workshops
from retrieval.catalog.suites import Suite
from retrieval.errors import NotFoundError, RetrievalError

MAX_REMARKS = 2_000

Visibility = Literal["waiting", "shown", "hidden"]


@dataclass(frozen=True)
class Workshop:
    suite: Suite
    agent_name: str
    token: str | None
    moderated: bool
    address: str  # Where guests reach the server. Empty until the host chooses.


@dataclass(frozen=True)
class Reply:
    """What the search gave for a guest's phrase."""

    ranked: tuple[Target, ...]
    scores: tuple[int, ...]
    is_example: bool
    matched: bool

    @property
    def reached(self) -> tuple[Target, ...]:
        return self.ranked[:1] if self.matched else ()


@dataclass(frozen=True)
class Remark:
    """A guest's phrase."""

    id: str
    phrase: str
    visibility: Visibility
    first: Reply
    latest: Reply | None  # From the host's last re-run.
    approved: bool | None  # The guest's word on the first reply.
    expected: tuple[Target, ...] | None  # None until someone has said.

    def is_right(self, reply: Reply) -> bool | None:
        """None where nobody has judged this result."""
        if self.expected is not None:
            return reply.reached == self.expected
        return self.approved if reply.reached == self.first.reached else None


def _targets(stored: list[list[str]]) -> tuple[Target, ...]:
    return tuple(Target(*pair) for pair in stored)


def _reply(stored: Mapping[str, Any]) -> Reply:
    return Reply(_targets(stored["ranked"]), tuple(stored["scores"]), stored["is_example"], stored["matched"])


def _remark(row: Row[*tuple[Any, ...]]) -> Remark:
    latest, expected = row.latest and _reply(row.latest), None if row.expected is None else _targets(row.expected)
    return Remark(row.id, row.phrase, row.visibility, _reply(row.first), latest, row.approved, expected)


class Workshops:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, agent_id: str) -> list[Workshop]:
        """Newest first."""
        return self._where(suites.c.agent_id == agent_id)

    def with_token(self, token: str) -> Workshop | None:
        return next(iter(self._where(workshops.c.token == token)), None)

    def add(self, suite: Suite, start: Mapping[str, Any]) -> None:
        row = {"suite_id": suite.id, "opened_at": now(), "moderated": True, "address": "", "start": start}
        with self._database.write() as connection:
            connection.execute(insert(workshops).values(row))

    def change(self, suite: Suite, **columns: object) -> None:
        with self._database.write() as connection:
            connection.execute(update(workshops).filter_by(suite_id=suite.id).values(columns))

    def start_of(self, suite: Suite) -> Mapping[str, Any]:
        with self._database.read() as connection:
            start: Mapping[str, Any] = connection.scalar(select(workshops.c.start).filter_by(suite_id=suite.id)) or {}
        return start

    def remarks(self, suite: Suite) -> list[Remark]:
        """Newest first."""
        query = select(remarks).filter_by(suite_id=suite.id).order_by(remarks.c.number.desc())
        with self._database.read() as connection:
            return [_remark(row) for row in connection.execute(query)]

    def remark(self, suite: Suite, remark_id: str) -> Remark:
        with self._database.read() as connection:
            row = connection.execute(select(remarks).filter_by(suite_id=suite.id, id=remark_id)).first()
        if row is None:
            raise NotFoundError("storage.changed_meanwhile")
        return _remark(row)

    def add_remark(self, suite: Suite, phrase: str, reply: Reply, visibility: Visibility) -> str:
        """Returns its id."""
        with self._database.write() as connection:
            count = connection.scalar(select(func.count()).select_from(remarks).filter_by(suite_id=suite.id)) or 0
            if count >= MAX_REMARKS:
                raise RetrievalError("guest.full")
            row = {"suite_id": suite.id, "number": count, "phrase": phrase, "visibility": visibility}
            connection.execute(insert(remarks).values(id=(remark_id := new_id()), first=vars(reply), **row))
        return remark_id

    def change_remark(self, remark: Remark, **columns: object) -> None:
        with self._database.write() as connection:
            connection.execute(update(remarks).filter_by(id=remark.id).values(columns))

    def _where(self, condition: ColumnElement[bool]) -> list[Workshop]:
        own = workshops.c.token, workshops.c.moderated, workshops.c.address
        query = select(suites, agents.c.name, *own).select_from(workshops.join(suites).join(agents)).where(condition)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(workshops.c.opened_at.desc()))
            return [Workshop(Suite(*row[:3]), *row[3:]) for row in rows]
