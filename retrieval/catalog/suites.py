"""Suites, their phrases and their stored runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, insert, select, update

from retrieval.catalog import names
from retrieval.catalog.database import Database
from retrieval.catalog.records import MAX_CASES, Agent, Case, Target, new_id, now
from retrieval.catalog.schema import cases, runs, suites
from retrieval.errors import RetrievalError
from retrieval.text import identity


@dataclass(frozen=True)
class Suite:
    id: str
    agent_id: str
    name: str


class Suites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, agent_id: str) -> list[Suite]:
        with self._database.read() as connection:
            rows = connection.execute(select(suites).filter_by(agent_id=agent_id))
            return names.by_name(Suite(*row) for row in rows)

    def add(self, agent: Agent, name: str) -> Suite:
        with self._database.write() as connection:
            suite = Suite(new_id(), agent.id, names.free_name(name, self.of(agent.id)))
            connection.execute(insert(suites).values(vars(suite)))
        return suite

    def rename(self, suite: Suite, name: str) -> Suite:
        with self._database.write() as connection:
            name = names.free_name(name, self.of(suite.agent_id), suite.id)
            connection.execute(update(suites).filter_by(id=suite.id).values(name=name))
        return Suite(suite.id, suite.agent_id, name)

    def delete(self, suite: Suite) -> None:
        with self._database.write() as connection:
            connection.execute(delete(suites).filter_by(id=suite.id))

    def cases(self, suite: Suite) -> list[Case]:
        with self._database.read() as connection:
            rows = connection.execute(select(cases).filter_by(suite_id=suite.id).order_by(cases.c.position))
            return [Case(r.phrase, tuple(Target(*pair) for pair in r.expected), r.group, r.locked) for r in rows]

    def set_cases(self, suite: Suite, replacements: Sequence[Case]) -> None:
        if len(replacements) > MAX_CASES:
            raise RetrievalError("table.too_many_rows", limit=MAX_CASES)
        rows = [{"suite_id": suite.id, "position": n, **vars(case)} for n, case in enumerate(replacements)]
        with self._database.write() as connection:
            connection.execute(delete(cases).filter_by(suite_id=suite.id))
            if rows:
                connection.execute(insert(cases), rows)

    def locked_phrases(self) -> set[str]:
        """The identities of the locked phrases of every suite, since agents share tools."""
        with self._database.read() as connection:
            return set(map(identity, connection.scalars(select(cases.c.phrase).where(cases.c.locked))))

    def add_run(self, suite: Suite, content: Mapping[str, Any]) -> int:
        with self._database.write() as connection:
            number: int = 1 + (connection.scalar(select(func.max(runs.c.number)).filter_by(suite_id=suite.id)) or 0)
            connection.execute(insert(runs).values(suite_id=suite.id, number=number, at=now(), content=content))
        return number

    def run_times(self, suite: Suite) -> dict[int, str]:
        """When each run was made, by its number, oldest first."""
        query = select(runs.c.number, runs.c.at).filter_by(suite_id=suite.id).order_by(runs.c.number)
        with self._database.read() as connection:
            return {row.number: row.at for row in connection.execute(query)}

    def run_content(self, suite: Suite, number: int) -> Mapping[str, Any]:
        with self._database.read() as connection:
            content: Mapping[str, Any] = connection.execute(
                select(runs.c.content).filter_by(suite_id=suite.id, number=number)
            ).scalar_one()
        return content
