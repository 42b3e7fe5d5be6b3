"""The copies of robots.txt that Ben Welsh's News Homepages keeps as archive.org items, apart from Wayback."""

import hashlib
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from pipeline.archives.archive import Archive
from pipeline.archives.captures import Capture, Fetched, between
from pipeline.model.addresses import read_url
from pipeline.model.errors import SourceError
from pipeline.model.terms import Failure
from pipeline.net.client import MAX_REDIRECTS, REDIRECTS, Reply, redirect_target
from pipeline.robots.parse import MAX_BYTES
from pipeline.robots.verdict import judge

FIRST_YEAR = 2023
_LISTING_BYTES = 32 * 1024 * 1024  # an item also lists thousands of screenshots
_LISTING_PATIENCE = 4
_COPY_NAME = re.compile(r".+-(\d{4}-\d\d-\d\dT[\d:.]+[+-]\d\d:\d\d)\.robots\.txt")
_SHA1 = re.compile(r"[0-9a-f]{40}")


def _get(archive: Archive, url: str, limit: int, patience: float = 1) -> Reply:
    """Follows redirects among the Archive's own hosts, always by HTTPS."""
    reply = archive.get(url, limit, patience)
    for _ in range(MAX_REDIRECTS):
        target = redirect_target(reply) if reply.status in REDIRECTS else None
        if not target or not f".{(address := read_url(target)).host}".endswith(".archive.org"):
            break
        reply = archive.get(address._replace(scheme="https", port=None).url, limit, patience)
    return reply


def _files(archive: Archive, item: str) -> list[dict[str, Any]]:
    reply = _get(archive, f"https://archive.org/metadata/{item}", _LISTING_BYTES, _LISTING_PATIENCE)
    metadata = reply.json()
    # A missing item is {}. One that is only out of reach carries an error.
    if not isinstance(metadata, dict) or "error" in metadata or not isinstance(metadata.get("files", []), list):
        raise SourceError(f"archive.org gave no list of files ({reply.problem})")
    return [file for file in metadata.get("files", []) if isinstance(file, dict)]


def _capture(item: str, file: dict[str, Any]) -> Capture | None:
    name = _COPY_NAME.fullmatch(str(file.get("name")))
    if not name:
        return None
    try:
        at = datetime.fromisoformat(name[1]).astimezone(UTC).replace(microsecond=0)
    except (ValueError, OverflowError):
        return None
    url = f"https://archive.org/download/{item}/{quote(name[0], safe=':')}"
    return Capture(at, url, str(file.get("sha1") or url))


def captures(archive: Archive, handle: str, after: datetime | None, before: datetime) -> Iterator[list[Capture]]:
    """One batch a year, from the newest backward, each in ascending time."""
    slack = timedelta(days=1)  # an item's year is by the outlet's local time
    oldest = max((after - slack).year, FIRST_YEAR) if after else FIRST_YEAR
    for year in range((before + slack).year, oldest - 1, -1):
        item = quote(f"{handle}-{year}", safe="")
        found = (_capture(item, file) for file in _files(archive, item))
        yield sorted((c for c in found if c and between(c.at, after, before)), key=lambda capture: capture.at)


def fetch(archive: Archive, capture: Capture) -> Fetched:
    reply = _get(archive, capture.url, MAX_BYTES)
    if reply.status in (403, 404) or reply.failure == Failure.TOO_LARGE:
        return Fetched(reply.status, failure_reason=reply.failure or Failure.NOT_REPLAYED)
    altered = _SHA1.fullmatch(capture.digest) and hashlib.sha1(reply.body).hexdigest() != capture.digest
    if not reply.ok or altered:
        return Fetched(reply.status, failure_reason=Failure.UNAVAILABLE)
    # The site's status was not kept, so an empty copy may be a firewall's answer and not an empty file.
    return Fetched(
        reply.status, reply.body, judge(reply.body).failure_reason if reply.body.strip() else Failure.NOT_ROBOTS_TXT
    )
