"""The Wayback Machine's copies of an outlet's robots.txt."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime

from pipeline.archives import cdx
from pipeline.archives.archive import Archive
from pipeline.archives.captures import Capture, Fetched, between
from pipeline.model.terms import Failure
from pipeline.net.client import REDIRECTS, Reply, redirect_target
from pipeline.net.robots_file import failure_reason
from pipeline.robots.parse import MAX_BYTES
from pipeline.robots.verdict import judge

REPLAY = "https://web.archive.org/web"
_EMPTY_BODY = "3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"  # shared by most redirects
# A large site's robots.txt is captured many times an hour, so recent years are listed first, and often alone.
_WINDOWS = (timedelta(days=365), timedelta(days=3 * 365))
_ROBOTS_ADDRESS = re.compile(r"https?://[\w.:@-]+/robots\.txt", re.IGNORECASE | re.ASCII)


def calendar_url(url: str) -> str:
    return f"{REPLAY}/*/{url}"


def _usable(rows: list[tuple[str, str, str, str]]) -> Iterator[Capture]:
    """Captures with status 200, and revisits unless they may repeat a redirect or an error."""
    not_files = {digest for _, _, status, digest in rows if status not in ("200", "-")} | {_EMPTY_BODY}
    for timestamp, original, status, digest in dict.fromkeys(rows):
        moment = cdx.moment_of(timestamp)
        is_file = status == "200" or (status == "-" and digest not in not_files)
        if moment and is_file and _ROBOTS_ADDRESS.fullmatch(original):
            url = f"{REPLAY}/{timestamp}id_/{original}"
            yield Capture(moment, url, url if digest in ("", "-") else digest, revisit=status == "-")


def _window(archive: Archive, domain: str, start: datetime | None, end: datetime) -> list[Capture]:
    # No status filter, which drops revisits, and no collapse, which loses a version's last capture.
    terms = {"to": cdx.stamp(end)} | ({"from": cdx.stamp(start)} if start else {})
    rows = cdx.listing(archive, f"{domain}/robots.txt", "timestamp,original,statuscode,digest", terms)
    captures = _usable([(row["timestamp"], row["original"], row["statuscode"], row["digest"]) for row in rows])
    return sorted(captures, key=lambda capture: capture.at)


def captures(archive: Archive, domain: str, after: datetime | None, before: datetime) -> Iterator[list[Capture]]:
    """Batches from the newest period backward, each in ascending time, and each asked for only when needed."""
    end = before
    for length in _WINDOWS:
        start = end.replace(microsecond=0) - length
        if after and start <= after:
            break
        yield [capture for capture in _window(archive, domain, start, end) if start <= capture.at < end]
        end = start
    yield [capture for capture in _window(archive, domain, after, end) if between(capture.at, after, end)]


def _is_of(reply: Reply, capture: Capture) -> bool:
    try:
        return parsedate_to_datetime(reply.headers["Memento-Datetime"]) == capture.at
    except ValueError:
        return False


def fetch(archive: Archive, capture: Capture) -> Fetched:
    reply = archive.get(capture.url, MAX_BYTES)
    # Wayback may respell the address. A redirect to any other time leads to another capture, and is not followed.
    respelled = reply.status in REDIRECTS and "Memento-Datetime" not in reply.headers and redirect_target(reply)
    if respelled and respelled.startswith(f"{REPLAY}/{cdx.stamp(capture.at)}id_/"):
        reply = archive.get(respelled, MAX_BYTES)

    if "Memento-Datetime" not in reply.headers:  # Wayback itself is speaking
        cdx.raise_if_withheld(reply)
        lasting = reply.status in REDIRECTS or reply.status == 404
        return Fetched(reply.status, failure_reason=Failure.NOT_REPLAYED if lasting else Failure.UNAVAILABLE)
    # A redirect is often captured in the same second as the file, and says nothing about that file's twins.
    if not _is_of(reply, capture) or (reply.status != 200 and not capture.revisit):
        return Fetched(reply.status, failure_reason=Failure.NOT_REPLAYED)
    if reply.status == 200 and reply.failure in (Failure.TIMEOUT, Failure.CONNECTION, Failure.TLS):
        return Fetched(reply.status, failure_reason=Failure.UNAVAILABLE)
    if reply.ok and not reply.body and capture.digest != _EMPTY_BODY:  # a lost body would pass for an open file
        return Fetched(reply.status, failure_reason=Failure.NOT_ROBOTS_TXT)
    return Fetched(reply.status, reply.body, failure_reason(reply) or judge(reply.body).failure_reason)
