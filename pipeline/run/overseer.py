"""Waits on a run's lanes, publishes as they work, and ends the wait on a fault or a request to stop."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from pipeline.derive.outlets import Backlog
from pipeline.model.tables import Tables
from pipeline.net.pace import Stopped
from pipeline.run.lane import Lane
from pipeline.run.ledger import Ledger
from pipeline.store.folder import Store
from pipeline.upkeep.publishing import publish

Result = TypeVar("Result")

_LEAST_GAP = 5.0
_REST = 30  # times the length of the last publishing, so that a long history takes no more of the processor
_QUICK = 1.0


class Overseer:
    def __init__(self, store: Store, ledger: Ledger, stop: threading.Event) -> None:
        self._store, self._ledger, self._stop = store, ledger, stop
        self.halt = threading.Event()  # what the lanes listen to
        self._lanes: list[Lane] = []
        self._errors: list[Exception] = []
        self._published_count = 0
        self._published_at = time.monotonic()
        self._publishing_took = 0.0

    def lane(self, workers: int) -> Lane:
        self._lanes.append(Lane(workers, self._errors.append))
        return self._lanes[-1]

    def wait(self, until: Callable[[], object]) -> None:
        while not until():
            if self._errors:
                raise self._errors[0]
            if self._stop.wait(0.02):
                raise Stopped
            rested = time.monotonic() - self._published_at > max(_LEAST_GAP, _REST * self._publishing_took)
            if rested and self._ledger.journal.count > self._published_count:
                self.publish()

    def call(self, work: Callable[[], Result]) -> Result:
        """On another thread, so that a slow request cannot delay a stop."""
        results: list[Result] = []
        self.lane(1).add(lambda: results.append(work()))
        self.wait(lambda: results)
        return results[0]

    def publish(self) -> tuple[Tables, Backlog]:
        started, self._published_count = time.monotonic(), self._ledger.journal.count
        self._ledger.save()
        published = publish(self._store)
        self._published_at = time.monotonic()
        self._publishing_took = self._published_at - started
        return published

    @property
    def publishes_quickly(self) -> bool:
        return self._publishing_took < _QUICK

    def close(self) -> None:
        self.halt.set()
        for lane in self._lanes:
            lane.close()
