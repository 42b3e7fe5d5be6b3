"""A queue of jobs and the threads that work it off."""

import math
import threading
from collections import deque
from collections.abc import Callable

from pipeline.net.pace import Stopped

Job = Callable[[], None]


def workers_for(pace: float, timeout: float, most: int) -> int:
    """Enough that requests which hang until their timeout never delay the next start."""
    return min(most, math.ceil(timeout / pace) + 2) if pace else most


class Lane:
    """Its threads are daemons, so that a hung request cannot keep the process from ending."""

    def __init__(self, workers: int, on_error: Callable[[Exception], None]) -> None:
        self._on_error = on_error
        self._jobs: deque[Job] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self.added = self.done = 0
        for _ in range(workers):
            threading.Thread(target=self._work, daemon=True).start()

    @property
    def left(self) -> int:
        return self.added - self.done

    def add(self, job: Job) -> None:
        with self._changed:
            self._jobs.append(job)
            self.added += 1
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _next(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or self._closed)
            return None if self._closed else self._jobs.popleft()

    def _work(self) -> None:
        while job := self._next():
            try:
                job()
            except Stopped:
                return  # the job stays undone, so a stopped lane never looks finished
            except Exception as error:
                self._on_error(error)
                return
            with self._changed:
                self.done += 1
