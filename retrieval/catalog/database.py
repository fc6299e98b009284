"""Connections and transactions, for an SQLite file or a PostgreSQL schema."""

import json
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event, func, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from retrieval.errors import RetrievalError, UnavailableError

FILE_NAME = "workspace.sqlite"
_SQLITE_FAULTS = {
    "SQLITE_FULL": "storage.full",
    "SQLITE_IOERR": "storage.full",
    "SQLITE_READONLY": "storage.read_only",
    "SQLITE_CANTOPEN": "storage.read_only",
    "SQLITE_BUSY": "storage.busy",
}
_to_json = partial(json.dumps, ensure_ascii=False)


def in_parts(values: Sequence[str]) -> Iterator[Sequence[str]]:
    """Few enough for one statement's `IN`."""
    return (values[start : start + 500] for start in range(0, len(values), 500))


class Database:
    """A transaction opened inside another on the same thread joins it."""

    place: str
    _engine: Any

    def __init__(self) -> None:
        self._open = threading.local()

    def read(self) -> AbstractContextManager[Connection]:
        """Everything read inside comes from one moment."""
        return self._transaction(writing=False, durable=False)

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        """Writers take turns. `durable=False` is for what a power cut may lose: it skips the disk flush."""
        return self._transaction(writing=True, durable=durable)

    def close(self) -> None:
        self._engine.dispose()

    def lease(self, name: str, wait: float) -> AbstractContextManager[bool]:
        """Try for a lock across processes, which ends with its holder however that dies."""
        raise NotImplementedError

    def compact(self) -> None:
        """Give back the space of what was deleted, and leave no trace of it. Not inside a transaction."""
        raise NotImplementedError

    def _begin(self, connection: Connection, *, writing: bool, durable: bool) -> None:
        raise NotImplementedError

    def _explain(self, error: DBAPIError) -> RetrievalError:
        raise NotImplementedError

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except IntegrityError as error:
            raise RetrievalError("storage.changed_meanwhile") from error
        except DBAPIError as error:
            raise self._explain(error) from error

    @contextmanager
    def _transaction(self, *, writing: bool, durable: bool) -> Iterator[Connection]:
        if (joined := getattr(self._open, "connection", None)) is not None:
            yield joined
            return
        with self._connection() as connection:
            self._begin(connection, writing=writing, durable=durable)
            self._open.connection = connection
            try:
                yield connection
                connection.commit()
            finally:
                self._open.connection = None


class SqliteDatabase(Database):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self.file, self.place = file, str(file)
        with self._file_faults():
            file.parent.mkdir(parents=True, exist_ok=True)
        self._engine = create_engine(
            URL.create("sqlite", database=str(file)),
            # The driver's own transactions start too late to cover reads and schema changes.
            connect_args={"isolation_level": None, "timeout": 30},
            json_serializer=_to_json,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", lambda driver, _: driver.execute("PRAGMA foreign_keys=ON"))

    def share(self) -> None:
        """Let readers go on while another process writes. The file remembers this."""
        with self._connection() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    def compact(self) -> None:
        with self._connection() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def copy_to(self, file: Path) -> None:
        with self._connection() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(file),))

    @contextmanager
    def lease(self, name: str, wait: float) -> Iterator[bool]:
        lock = FileLock(self.file.parent / "locks" / name, thread_local=False)
        held = True
        with self._file_faults():
            try:
                lock.acquire(timeout=wait)
            except Timeout:
                held = False
        try:
            yield held
        finally:
            lock.release()

    def _begin(self, connection: Connection, *, writing: bool, durable: bool) -> None:
        if writing:
            connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    def _explain(self, error: DBAPIError) -> RetrievalError:
        family = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
        key = _SQLITE_FAULTS.get(family, "storage.damaged")
        return UnavailableError(key, place=self.place, detail=str(error.orig))

    @contextmanager
    def _file_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UnavailableError("storage.read_only", place=self.place, detail=error.strerror) from error


class PostgresDatabase(Database):
    def __init__(self, url: str, schema: str) -> None:
        super().__init__()
        try:
            address = make_url(url)
        except (ArgumentError, ValueError) as error:
            raise RetrievalError("storage.not_postgres") from error
        if not address.drivername.startswith("postgres"):
            raise RetrievalError("storage.not_postgres")
        self.schema = schema
        self.place = f"{address.host or 'localhost'}/{address.database}"
        self._engine = create_engine(
            address.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10, "options": f"-c search_path={schema}"},
            json_serializer=_to_json,
            pool_pre_ping=True,
        )

    @contextmanager
    def lease(self, name: str, wait: float) -> Iterator[bool]:
        with self._connection() as connection:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {max(1, round(wait * 1000))}")
            held = True
            try:
                connection.execute(select(func.pg_advisory_xact_lock(self._lock_number(name))))
            except DBAPIError as error:
                if getattr(error.orig, "sqlstate", None) != "55P03":  # lock_not_available
                    raise
                held = False
            yield held

    def compact(self) -> None:
        with self._connection() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            tables = inspect(connection).get_table_names(self.schema)
            connection.exec_driver_sql("VACUUM " + ", ".join(f'"{self.schema}"."{table}"' for table in tables))

    def _lock_number(self, name: str) -> int:
        return zlib.crc32(f"{self.schema}/{name}".encode()) >> 1

    def _begin(self, connection: Connection, *, writing: bool, durable: bool) -> None:
        if writing:
            connection.execute(select(func.pg_advisory_xact_lock(self._lock_number("write"))))
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    def _explain(self, error: DBAPIError) -> RetrievalError:
        key = "storage.server_refused" if isinstance(error, ProgrammingError) else "storage.server_down"
        return UnavailableError(key, place=self.place, detail=str(error.orig).partition("\n")[0])
