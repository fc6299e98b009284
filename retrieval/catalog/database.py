"""Connections and transactions, and the SQLite file that a workspace usually is."""

import json
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, StaticPool, create_engine, event
from sqlalchemy.exc import DBAPIError, IntegrityError

from retrieval.errors import RetrievalError, UnavailableError

FILE_NAME = "workspace.sqlite"
_SQLITE_FAULTS = {
    "SQLITE_FULL": "storage.full",
    "SQLITE_IOERR": "storage.full",
    "SQLITE_READONLY": "storage.read_only",
    "SQLITE_CANTOPEN": "storage.read_only",
    "SQLITE_BUSY": "storage.busy",
}
to_json = partial(json.dumps, ensure_ascii=False)


def in_parts(values: Sequence[str]) -> Iterator[Sequence[str]]:
    """Few enough for one statement's `IN`."""
    return (values[start : start + 500] for start in range(0, len(values), 500))


class Database:
    """A transaction opened inside another on the same thread joins it."""

    place: str
    schema: str | None = None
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

    def before_upgrade(self, backup: str | None) -> None:
        """`backup` names the copy to keep, of a catalog that is not new."""

    def prepare_migration(self, connection: Connection) -> None:
        """Inside the transaction that migrates."""

    def destroy(self) -> None:
        """Remove the catalog, or what there is of it, for good."""
        raise NotImplementedError

    def _connect(self) -> Connection:
        connection: Connection = self._engine.connect()
        return connection

    def _begin(self, connection: Connection, *, writing: bool, durable: bool) -> None:
        raise NotImplementedError

    def _explain(self, error: DBAPIError) -> RetrievalError:
        raise NotImplementedError

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._connect() as connection:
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
            json_serializer=to_json,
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

    def before_upgrade(self, backup: str | None) -> None:
        if backup:
            self.copy_to(self.file.with_name(backup))
        self.share()

    def destroy(self) -> None:
        self.close()
        shutil.rmtree(self.file.parent, ignore_errors=True)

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


class ScratchDatabase(SqliteDatabase):
    """A private copy. SQLite keeps it in a file with no name, which even a killed process does not leave behind."""

    def __init__(self, content: bytes = b"") -> None:
        Database.__init__(self)
        self.place = FILE_NAME
        self._driver = sqlite3.connect("", isolation_level=None)
        self._driver.execute("PRAGMA foreign_keys=ON")
        self._engine = create_engine(
            "sqlite://", creator=lambda: self._driver, poolclass=StaticPool, json_serializer=to_json
        )
        if content:
            with self._driver_faults(), closing(sqlite3.connect(":memory:")) as given:
                # Bytes 18 and 19 may ask for a write-ahead log, which a database in memory cannot have.
                given.deserialize(b"".join([content[:18], b"\1\1", memoryview(content)[20:]]))
                given.backup(self._driver)

    def content(self) -> bytes:
        self.compact()
        with self._driver_faults():
            return self._driver.serialize()

    def lease(self, name: str, wait: float) -> Any:
        return nullcontext(enter_result=True)

    def before_upgrade(self, backup: str | None) -> None:
        """The original stays as it is."""

    @contextmanager
    def _driver_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explain(DBAPIError(None, None, error)) from error
        except (MemoryError, OverflowError) as error:
            raise RetrievalError("storage.too_large") from error
