"""Opening workspaces: the main one, and the named ones that it lists."""

import shutil
import threading
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete, insert, select
from sqlalchemy.schema import DropSchema

from retrieval import settings
from retrieval.catalog import names, transfer
from retrieval.catalog.database import FILE_NAME, Database, PostgresDatabase, SqliteDatabase
from retrieval.catalog.records import new_id
from retrieval.catalog.schema import workspaces
from retrieval.catalog.store import Catalog
from retrieval.search.encoder import Encoders
from retrieval.search.index import index_at
from retrieval.search.searcher import Searcher


class Workspace(Catalog):
    """A catalog with its search."""

    def __init__(self, database: Database, encoders: Encoders, chroma_url: str | None = None) -> None:
        super().__init__(database)
        self.searcher = Searcher(self, encoders, index_at(chroma_url))
        self.settle_jobs()


class Listing(NamedTuple):
    id: str
    name: str


ENCODERS = Encoders()  # Given to every workspace that is opened here, so that a model is in memory once.
_opened: dict[tuple[object, ...], Workspace] = {}
_lock = threading.Lock()


def open_workspace(name: str | None = None, folder: Path | None = None) -> Workspace:
    """The main workspace, or a named one. A process opens each only once."""
    if not name:
        return _open("", folder)
    return _open(names.require(name, named_workspaces(folder), "input.unknown_workspace").id, folder)


def named_workspaces(folder: Path | None = None) -> list[Listing]:
    with _open("", folder).database.read() as connection:
        return names.by_name(Listing(*row) for row in connection.execute(select(workspaces)))


def create_workspace(name: str) -> str:
    """Returns the name as stored."""
    with _open("").database.write() as connection:
        listing = Listing(new_id(), names.free_name(name, named_workspaces()))
        connection.execute(insert(workspaces).values(listing._asdict()))
    return listing.name


def open_from_file(content: bytes, name: str | None) -> str | None:
    """As a new named workspace, or with no name into the main one, which must be empty."""
    if not name:
        transfer.from_file(content, open_workspace().database)
        return None
    name = create_workspace(name)
    try:
        transfer.from_file(content, open_workspace(name).database)
    except BaseException:
        delete_workspace(name)
        raise
    return name


def delete_workspace(name: str) -> None:
    listing = names.require(name, named_workspaces(), "input.unknown_workspace")
    workspace = _open(listing.id)
    for tool in workspace.tools.all():
        workspace.searcher.forget(tool)
    workspace.searcher.release_unused([])
    with _open("").database.write() as connection:
        connection.execute(delete(workspaces).filter_by(id=listing.id))
        if isinstance(workspace.database, PostgresDatabase):
            connection.execute(DropSchema(workspace.database.schema, cascade=True))
    workspace.database.close()
    if isinstance(workspace.database, SqliteDatabase):
        shutil.rmtree(workspace.database.file.parent, ignore_errors=True)


def _open(workspace_id: str, folder: Path | None = None) -> Workspace:
    url, chroma_url = (None if folder else settings.database_url()), settings.chroma_url()
    home = (folder or settings.workspace_folder()).absolute()
    key = (url or home, chroma_url, workspace_id)
    with _lock:
        if key not in _opened:
            database: Database
            if url:
                database = PostgresDatabase(url, f"retrieval_{workspace_id or 'main'}")
            else:
                database = SqliteDatabase((home / "workspaces" / workspace_id if workspace_id else home) / FILE_NAME)
            _opened[key] = Workspace(database, ENCODERS, chroma_url)
        return _opened[key]
