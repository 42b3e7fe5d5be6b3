"""Tells pages and the command line how far a run has come."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from pipeline.model.progress import Progress
from pipeline.model.terms import RunKind, Stage
from pipeline.run.lane import Lane
from pipeline.store.folder import Store
from pipeline.store.progress import write_progress

_ENOUGH_TO_MEASURE = 20


@dataclass
class _Stage:
    name: Stage
    lane: Lane | None
    done_before: int  # by earlier starts of the run
    lane_done_before: int
    least_seconds_each: float
    started: float


class Meter(threading.Thread):
    def __init__(self, store: Store, kind: RunKind, listener: Callable[[Progress], None]) -> None:
        super().__init__(daemon=True)
        self._store, self._kind, self._listener = store, kind, listener
        self._ended = False
        self._news = threading.Event()
        self.begin(Stage.ROSTER)

    def begin(self, name: Stage, lane: Lane | None = None, done_before: int = 0, seconds_each: float = 0) -> None:
        self._stage = _Stage(name, lane, done_before, lane.done if lane else 0, seconds_each, time.monotonic())
        self._news.set()

    def _progress(self) -> Progress:
        stage = self._stage
        if stage.lane is None:
            return Progress(self._kind, stage.name)
        done, left = stage.lane.done - stage.lane_done_before, stage.lane.left
        measured = (time.monotonic() - stage.started) / done if done else 0
        each = measured if done >= _ENOUGH_TO_MEASURE else max(measured, stage.least_seconds_each)
        done += stage.done_before
        return Progress(self._kind, stage.name, done, done + left, left * each if each else None)

    def run(self) -> None:
        while not self._ended:
            progress = self._progress()
            write_progress(self._store, progress)
            self._listener(progress)
            self._news.wait(1)
            self._news.clear()

    def end(self) -> None:
        self._ended = True
        self._news.set()
        self.join()
        write_progress(self._store, None)
