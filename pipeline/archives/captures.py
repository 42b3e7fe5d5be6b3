"""Past copies of a robots.txt, whichever witness holds them."""

from dataclasses import dataclass
from datetime import datetime

from pipeline.model.terms import Failure


@dataclass(frozen=True, slots=True)
class Capture:
    """An entry in a witness's list. It is evidence only once its body has been read."""

    at: datetime
    url: str
    digest: str  # equal digests mean equal bodies
    revisit: bool = False  # the list gives no status for it, so it may repeat a redirect or an error


@dataclass(frozen=True, slots=True)
class Fetched:
    http_status: int | None
    body: bytes = b""
    failure_reason: Failure | None = None


def between(moment: datetime, after: datetime | None, before: datetime) -> bool:
    return moment < before and (after is None or moment > after)
