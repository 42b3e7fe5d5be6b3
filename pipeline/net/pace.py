"""A least gap between the starts of requests."""

import threading
import time


class Stopped(Exception):
    """The work was told to stop while it waited."""


class Pace:
    def __init__(self, gap: float, stop: threading.Event) -> None:
        self._gap, self._stop = gap, stop
        self._turn = threading.Lock()
        self._next_start = 0.0
        self._paused_until = 0.0

    def sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise Stopped

    def wait(self) -> float:
        """Blocks until a request may start, and returns that moment on the monotonic clock."""
        with self._turn:
            self.sleep(0)
            while (left := max(self._next_start, self._paused_until) - time.monotonic()) > 0:
                self.sleep(left)
            # From the real start, not the planned one: a late request must not bring the next one closer.
            started = time.monotonic()
            self._next_start = started + self._gap
            return started

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
