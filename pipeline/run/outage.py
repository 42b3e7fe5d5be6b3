"""Our own outage says nothing about outlets, so a probe with no reply waits for proof that we were online."""

import math
import threading

from pipeline.model.records import Observation
from pipeline.run.journal import Journal

MOST_HELD = 10


class Offline(Exception):
    def __init__(self) -> None:
        super().__init__("no request got a reply, so this machine seems to be offline")


class OutageWatch:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._lock = threading.Lock()
        self._held: list[tuple[float, Observation]] = []
        self._proof = -math.inf  # the start of the latest request that got a reply
        self.requests = self.replies = 0

    @property
    def held(self) -> int:
        return len(self._held)

    def hear(self, started: float, replied: bool) -> None:
        with self._lock:
            self.requests += 1
            if replied:
                self.replies += 1
                self._proof = max(self._proof, started)
                self._release()

    def hold(self, started: float, observation: Observation) -> None:
        with self._lock:
            self._held.append((started, observation))
            self._release()

    def require_a_reply(self) -> None:
        if self.requests and not self.replies:
            raise Offline

    def _release(self) -> None:
        if proven := [observation for started, observation in self._held if started <= self._proof]:
            self._journal.add(proven)
            self._held = [(started, observation) for started, observation in self._held if started > self._proof]
