"""One workspace's catalog: the only truth, from which every index is derived."""

from retrieval.catalog.agents import Agents
from retrieval.catalog.database import Database
from retrieval.catalog.items import Items
from retrieval.catalog.suites import Suites
from retrieval.catalog.tools import Tools
from retrieval.catalog.upgrade import upgrade
from retrieval.catalog.vectors import Vectors
from retrieval.catalog.workshops import Workshops
from retrieval.words import message


class Catalog:
    def __init__(self, database: Database) -> None:
        self.is_new = upgrade(database)
        self.database = database
        self.tools = Tools(database)
        self.items = Items(database)
        self.agents = Agents(database)
        self.vectors = Vectors(database)
        self.suites = Suites(database)
        self.workshops = Workshops(database)

    def settle_imports(self) -> bool:
        """Close the imports whose process has died. Returns whether there were any."""
        settled = False
        for tool in self.tools.all():
            if tool.progress is not None:
                with self.database.lease(tool.id, wait=0) as abandoned:
                    # Asked again under the lease: it may have finished a moment ago.
                    if abandoned and self.tools.current(tool.id).progress is not None:
                        self.tools.fail_import(tool, message("import.interrupted"))
                        settled = True
        return settled
