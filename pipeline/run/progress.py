"""Tells pages and the command line how far a run has come, once a second."""

import threading
from collections.abc import Callable

from pipeline.model.progress import Progress
from pipeline.store.folder import Store
from pipeline.store.progress import write_progress


class ProgressReporter(threading.Thread):
    def __init__(self, store: Store, listener: Callable[[Progress], None], measure: Callable[[], Progress]) -> None:
        super().__init__(daemon=True)
        self._store, self._listener, self._measure = store, listener, measure
        self._ended, self._news = False, threading.Event()

    def follow(self, measure: Callable[[], Progress]) -> None:
        self._measure = measure
        self._news.set()

    def run(self) -> None:
        while not self._ended:
            write_progress(self._store, progress := self._measure())
            self._listener(progress)
            self._news.wait(1)
            self._news.clear()

    def end(self) -> None:
        self._ended = True
        self._news.set()
        self.join()
        write_progress(self._store, None)
