"""All that a workshop's guest can do: say a phrase, see its result, and judge it."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from retrieval.catalog.records import Item
from retrieval.catalog.workshops import Remark, Visibility, Workshop
from retrieval.errors import NotFoundError, RetrievalError, UnavailableError
from retrieval.services.testing import live_search
from retrieval.services.workshops import file_in_suite, reply_of
from retrieval.services.workspaces import Workspace, named_workspaces, open_workspace
from retrieval.text import visible

MAX_GUEST_PHRASE = 300
# A whole room may share one address, so that limit is the wider one.
_PER_GUEST, _PER_ADDRESS = parse("10 per minute"), parse("120 per minute")
_TOKEN = re.compile(r"[\w-]{1,64}", re.A)
_recent = MovingWindowRateLimiter(MemoryStorage())


class TooFastError(RetrievalError):
    """A guest has sent more phrases than the limit allows."""


@dataclass(frozen=True)
class Room:
    workspace: Workspace
    workshop: Workshop

    @classmethod
    def behind(cls, token: str) -> "Room":
        for name in ["", *(listing.name for listing in named_workspaces())] if _TOKEN.fullmatch(token) else []:
            with suppress(RetrievalError):  # One damaged workspace must not close the others' doors.
                workspace = open_workspace(name)
                if workshop := workspace.workshops.with_token(token):
                    return cls(workspace, workshop)
        raise NotFoundError("guest.closed")

    def say(self, phrase: str, guest: str, address: str) -> str:
        """Returns the remark's id, which only this guest learns."""
        workshop, suite = self.workshop, self.workshop.suite
        if len(phrase) > MAX_GUEST_PHRASE:
            raise RetrievalError("input.phrase_too_long", length=len(phrase), limit=MAX_GUEST_PHRASE)
        if (guest and not _recent.test(_PER_GUEST, suite.id, guest)) or not _recent.hit(
            _PER_ADDRESS, suite.id, address
        ):
            raise TooFastError("guest.too_fast")
        _recent.hit(_PER_GUEST, suite.id, guest)
        answer = live_search(self.workspace, visible(phrase), workshop.agent_name)
        if answer.scope.reason:
            raise UnavailableError("guest.unavailable")
        visibility: Visibility = "waiting" if workshop.moderated else "shown"
        reply = reply_of(answer.scope, answer.ranking)
        return self.workspace.workshops.add_remark(suite, answer.ranking.phrase, reply, visibility)

    def result(self, remark_id: str) -> tuple[Remark, Item | None]:
        remark = self._remark(remark_id)
        return remark, next(map(self.workspace.items.get, remark.first.reached), None)

    def judge(self, remark_id: str, approved: bool) -> None:
        with self.workspace.database.write():
            remark = self._remark(remark_id)
            if remark.approved is None:
                expected = remark.first.reached if approved and remark.expected is None else remark.expected
                self.workspace.workshops.change_remark(remark, approved=approved, expected=expected)
                file_in_suite(self.workspace, self.workshop.suite, replace(remark, expected=expected))

    def _remark(self, remark_id: str) -> Remark:
        return self.workspace.workshops.remark(self.workshop.suite, remark_id if _TOKEN.fullmatch(remark_id) else "")
