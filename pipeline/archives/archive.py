"""The gate for every request to the Internet Archive's hosts: one pace, and its rules for backing off."""

import threading
import time
from email.utils import parsedate_to_datetime

from pipeline.model import clock
from pipeline.model.errors import SourceError
from pipeline.net.client import Client, Reply
from pipeline.net.pace import Pace

# Going on for a minute after a 429 brings a firewall block of an hour, which doubles on repeats.
DEFAULT_PAUSE = 60.0
LONGEST_PAUSE = 3600.0
MOST_REFUSALS = 3
MOST_SILENCES = 10


class LaneEnded(Exception):
    """The Archive is to be asked nothing more in this run."""


class TryLater(SourceError):
    """No reply, or the Archive's own 429. Neither says anything about the thing asked for."""


def retry_after(reply: Reply) -> float:
    value = reply.headers.get("Retry-After", "").strip()
    try:
        return float(value) if value.isdecimal() else (parsedate_to_datetime(value) - clock.now()).total_seconds()
    except (ValueError, TypeError, OverflowError):
        return DEFAULT_PAUSE


class Archive:
    def __init__(self, client: Client, pace: Pace) -> None:
        self._client, self._pace = client, pace
        self._lock = threading.Lock()
        self._refusals = self._silences = 0
        self._refused_at = 0.0
        self.ended: str | None = None  # why

    def get(self, url: str, limit: int, patience: float = 1) -> Reply:
        """One request. Redirects are the caller's to follow, so that each takes its own turn."""
        self._check()
        started = self._pace.wait()
        self._check()
        reply = self._client.get(url, limit, patience=patience, follow=False)
        # With Memento-Datetime, a 429 is some site's archived reply and not the Archive speaking.
        refused = reply.status == 429 and "Memento-Datetime" not in reply.headers
        with self._lock:
            self._count(reply, refused, started)
        if refused or not reply.status:
            raise TryLater(f"the Archive: {reply.problem}")
        return reply

    def _check(self) -> None:
        if self.ended:
            raise LaneEnded(self.ended)

    def _count(self, reply: Reply, refused: bool, started: float) -> None:
        self._silences = 0 if reply.status else self._silences + 1
        if self._silences >= MOST_SILENCES:
            self.ended = f"{MOST_SILENCES} requests in a row to the Archive got no reply"
        # A request sent before the last 429 came back neither repeats nor clears it.
        if reply.status and started >= self._refused_at:
            self._refusals = self._refusals + 1 if refused else 0
            if refused:
                self._refused_at = time.monotonic()
        if refused:
            self._back_off(retry_after(reply))

    def _back_off(self, seconds: float) -> None:
        if self._refusals >= MOST_REFUSALS:
            self.ended = f"the Archive answered 429 {MOST_REFUSALS} times in a row"
        elif seconds > LONGEST_PAUSE:
            self.ended = "the Archive asked for a pause of over an hour"
        else:
            self._pace.pause(seconds)
