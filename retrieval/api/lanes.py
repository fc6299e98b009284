"""Threads for blocking work, kept apart so that one agent's outage cannot use up everyone's."""

from collections.abc import Callable, Hashable
from copy import copy
from typing import TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

from retrieval.errors import UnavailableError

THREADS = 32  # In each lane.

T = TypeVar("T")


class _Lane:
    def __init__(self) -> None:
        self.threads = CapacityLimiter(THREADS)
        self.outage: UnavailableError | None = None


_lanes: WeakValueDictionary[Hashable, _Lane] = WeakValueDictionary()  # A lane lasts while it is in use.


async def in_lane(key: Hashable, work: Callable[[], T]) -> T:
    """Those who are queued when an outage is met fail with it, and do not each wait it out in turn."""
    lane = _lanes.setdefault(key, _Lane())
    earlier = lane.outage

    def run() -> T:
        if lane.outage and lane.outage is not earlier:
            raise copy(lane.outage)
        try:
            return work()
        except UnavailableError as error:
            lane.outage = copy(error)
            raise

    return await to_thread.run_sync(run, limiter=lane.threads)
