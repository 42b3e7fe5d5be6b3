"""The Wayback Machine's index of captures."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import partial
from urllib.parse import urlencode

from pipeline.archives.archive import Archive, Withheld
from pipeline.archives.doors import Door
from pipeline.model.clock import FIRST_DAY
from pipeline.model.errors import SourceError
from pipeline.model.terms import ArchiveAccess
from pipeline.net.client import Reply

URL = "https://web.archive.org/cdx/search/cdx"

_MAX_BYTES = 16 * 1024 * 1024
_PAGE_ROWS = 20_000
_MOST_PAGES = 100
_REFUSALS = {
    "AdministrativeAccessControlException": ArchiveAccess.EXCLUDED,
    "Blocked Site Error": ArchiveAccess.EXCLUDED,
    "RobotAccessControlException": ArchiveAccess.ROBOTS_EXCLUDED,
    "requires authorization": ArchiveAccess.RESTRICTED,
}

Row = dict[str, str]


def raise_if_withheld(reply: Reply) -> None:
    if reply.status in (200, 403) and b"has been excluded from the Wayback Machine" in reply.body:
        raise Withheld(ArchiveAccess.EXCLUDED)
    if reply.status == 403:
        said = reply.headers.get("X-Archive-Wayback-Runtime-Error", "") + reply.body.decode("utf-8", "replace")
        if access := next((access for sign, access in _REFUSALS.items() if sign in said), None):
            raise Withheld(access)


def stamp(moment: datetime) -> str:
    return f"{moment:%Y%m%d%H%M%S}"


def moment_of(timestamp: str) -> datetime | None:
    """None for the few timestamps with a month or day of 00."""
    try:
        return datetime.fromisoformat(f"{timestamp[:8]}T{timestamp[8:]}").replace(tzinfo=UTC)
    except ValueError:
        return None


def _table(fields: list[str], reply: Reply) -> tuple[list[Row], str | None]:
    """The rows and the resume key. Whatever is not a whole table is an error, never "no captures"."""
    raise_if_withheld(reply)
    table = reply.json()
    if table == []:
        return [], None
    if not (isinstance(table, list) and all(isinstance(row, list) for row in table)):
        raise SourceError(f"{Door.INDEX} gave no table ({reply.problem})")
    key = None
    if len(table) > 2 and table[-2] == [] and len(table[-1]) == 1:
        *table, _, (key,) = table
    header, *rows = table
    whole = all(len(row) == len(header) and all(isinstance(cell, str) for cell in row) for row in table)
    if not whole or not set(fields) <= set(header):
        raise SourceError(f"{Door.INDEX} gave a table of another shape")
    return [dict(zip(header, row, strict=True)) for row in rows], key


def _query(archive: Archive, query: dict[str, str]) -> tuple[list[Row], str | None]:
    read = partial(_table, query["fl"].split(","))
    return archive.ask(Door.INDEX, f"{URL}?{urlencode(query, safe=':,')}", _MAX_BYTES, read)


def listing(archive: Archive, url: str, fields: str, terms: dict[str, str]) -> Iterator[Row]:
    """Every row of a long answer, oldest first. Paging needs `urlkey` among the fields."""
    query = {"url": url, "output": "json", "fl": f"urlkey,{fields}", **terms}
    query |= {"limit": str(_PAGE_ROWS), "showResumeKey": "true"}
    for _ in range(_MOST_PAGES):
        rows, key = _query(archive, query)
        yield from rows
        if key is None:
            return
        query["resumeKey"] = key
    raise SourceError(f"{Door.INDEX} lists over {_PAGE_ROWS * _MOST_PAGES:,} captures")


def _end(archive: Archive, url: str, limit: int, terms: dict[str, str]) -> datetime | None:
    # No `to` here: with limit=-1 and a filter it has returned a row that was years too old.
    query = {"url": url, "output": "json", "limit": str(limit), "filter": "statuscode:200", "fl": "timestamp,original"}
    rows, _ = _query(archive, {name: value for name, value in (query | terms).items() if value})
    moments = [moment for row in rows if (moment := moment_of(row["timestamp"]))]
    if rows and not moments:
        raise SourceError(f"{Door.INDEX} gave an impossible date")
    return (max if limit < 0 else min)(moments, default=None)


def last_snapshot(archive: Archive, domain: str) -> datetime | None:
    """The homepage's newest capture since 2020."""
    return _end(archive, domain, -1, {"from": f"{FIRST_DAY:%Y%m%d}"})


def last_capture_of_any_status(archive: Archive, domain: str) -> datetime | None:
    return _end(archive, domain, -1, {"from": f"{FIRST_DAY:%Y%m%d}", "filter": ""})


def _exactly(url: str) -> str:
    """A star would make it a question about many addresses."""
    return url.replace("*", "%2A")


def first_capture(archive: Archive, url: str) -> datetime | None:
    return _end(archive, _exactly(url), 3, {})  # more than one row, as a few have impossible dates


def first_and_last(archive: Archive, url: str) -> tuple[datetime | None, datetime | None]:
    first = first_capture(archive, url)
    return first, _end(archive, _exactly(url), -1, {}) if first else None


def capture_days(archive: Archive, domain: str, since: date) -> set[date]:
    """Revisit rows are left out: a news homepage hardly ever repeats itself, but a redirect to it does."""
    terms = {"from": f"{since:%Y%m%d}", "filter": "statuscode:200", "collapse": "timestamp:8"}
    moments = (moment_of(row["timestamp"]) for row in listing(archive, domain, "timestamp", terms))
    return {moment.date() for moment in moments if moment and moment.date() >= since}
