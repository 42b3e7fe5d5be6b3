"""Compares our clock with the Date headers of the hosts that answer."""

from datetime import timedelta
from statistics import median_low
from urllib.parse import urlsplit

from pipeline.model import clock
from pipeline.model.errors import PulseError
from pipeline.net.client import Reply
from pipeline.wording import formats

LEAST_HOSTS = 3


class WrongClock(PulseError):
    """Nothing can be recorded, since every record is dated."""


class ClockCheck:
    def __init__(self) -> None:
        self._ahead: dict[str | None, timedelta] = {}  # by host
        self._disagreeing: set[str | None] = set()

    def hear(self, reply: Reply) -> None:
        if theirs := reply.date:
            host, ahead = urlsplit(reply.url).hostname, clock.now() - theirs
            self._ahead[host] = ahead
            (self._disagreeing.add if abs(ahead) > clock.CLOCK_SLACK else self._disagreeing.discard)(host)

    @property
    def is_in_doubt(self) -> bool:
        return len(self._disagreeing) * 2 > len(self._ahead)

    @property
    def is_confirmed(self) -> bool:
        return len(self._disagreeing) * 2 < len(self._ahead)

    def raise_if_wrong(self) -> None:
        if self.is_in_doubt and len(self._disagreeing) >= LEAST_HOSTS:
            ahead = median_low(self._ahead[host] for host in list(self._disagreeing))
            days = formats.count(round(abs(ahead) / timedelta(days=1)), "day")
            raise WrongClock(
                f"this machine’s clock is about {days} {'ahead of' if ahead > timedelta() else 'behind'} "
                "the hosts that answered, so nothing was recorded. Set the clock"
            )
