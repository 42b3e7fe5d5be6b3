"""Compares our clock with the Date headers of the hosts that answer."""

from datetime import datetime, timedelta
from statistics import median_low
from urllib.parse import urlsplit

from pipeline.model import clock
from pipeline.model.errors import PulseError
from pipeline.net.client import Reply
from pipeline.wording import formats

LEAST_HOSTS = 3


class WrongClock(PulseError):
    """Nothing can be recorded, since every record is dated."""

    def __init__(self, ahead: timedelta) -> None:
        self.true_time: datetime = clock.now() - ahead
        days = formats.count(round(abs(ahead) / timedelta(days=1)), "day")
        super().__init__(
            f"this machine’s clock is about {days} {'ahead of' if ahead > timedelta() else 'behind'} "
            "the hosts that answered, so nothing was recorded. Set the clock"
        )


class ClockCheck:
    def __init__(self, only_the_archive: bool) -> None:
        """Catching up hears no other host, so there the Archive's word is enough."""
        self._least_hosts = 1 if only_the_archive else LEAST_HOSTS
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
        if self.is_in_doubt and len(self._disagreeing) >= self._least_hosts:
            raise WrongClock(median_low(self._ahead[host] for host in list(self._disagreeing)))
