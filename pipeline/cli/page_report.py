"""What `check` prints."""

import threading
from dataclasses import asdict
from datetime import datetime
from typing import Any, NamedTuple

from pipeline.archives import cdx
from pipeline.archives.archive import Archive
from pipeline.model import clock
from pipeline.model.errors import SourceError
from pipeline.model.settings import Settings
from pipeline.model.terms import ArchiveAccess
from pipeline.net.client import Client
from pipeline.net.pace import Pace
from pipeline.web.page_check import Answer, PageCheck, calendar_url, reason
from pipeline.wording import formats, labels, sentences


class Holdings(NamedTuple):
    access: ArchiveAccess | None = None
    first: datetime | None = None
    last: datetime | None = None
    error: str | None = None


def holdings(settings: Settings, url: str) -> Holdings:
    archive = Archive(Client(settings), Pace(settings.wayback_pace, threading.Event()))
    try:
        first, last = cdx.first_and_last(archive, url)
    except cdx.Withheld as withheld:
        return Holdings(withheld.access)
    except SourceError as error:
        return Holdings(error=str(error))
    return Holdings(ArchiveAccess.VISIBLE if first else ArchiveAccess.NO_CAPTURES, first, last)


def _iso(moment: datetime | None) -> str | None:
    return clock.iso(moment) if moment else None


def _agent_record(answer: Answer) -> dict[str, Any]:
    turns = [{"allowed": turn.allowed, "after": _iso(turn.after), "by": _iso(turn.by)} for turn in answer.turns]
    since = turns[0] if turns else {"after": None, "by": _iso(answer.oldest)}
    return asdict(answer.access) | {"since_after": since["after"], "since_by": since["by"], "changes": turns}


def as_record(page: PageCheck, held: Holdings | None, fictional: bool) -> dict[str, Any]:
    held = held or Holdings()
    return {
        "url": page.url,
        "domain": page.outlet.domain,
        "path": page.path,
        "robots_sha256": page.outlet.robots_sha256,
        "robots_fetched_at": _iso(page.outlet.robots_fetched_at),
        "fail_streak": page.outlet.fail_streak,
        "agents": [_agent_record(answer) for answer in page.answers],
        "archive_access": held.access,
        "first_capture": _iso(held.first),
        "last_capture": _iso(held.last),
        "wayback_error": held.error,
        "calendar_url": calendar_url(page.url),
    } | ({"notice": labels.FICTIONAL} if fictional else {})


def _held_text(held: Holdings | None) -> str:
    if held is None:
        return "The Wayback Machine was not asked."
    if held.error:
        return f"What the Wayback Machine holds is unknown: {held.error}."
    if held.first and held.last:
        return f"The Wayback Machine shows captures from {formats.day(held.first)} to {formats.day(held.last)}."
    if held.access == ArchiveAccess.NO_CAPTURES:
        return "The Wayback Machine lists no capture of this page."
    return labels.ACCESS[held.access]


def as_text(page: PageCheck, held: Holdings | None, fictional: bool) -> str:
    lines = ([labels.FICTIONAL] if fictional else []) + [page.url, sentences.file_used(page.outlet)]
    for answer in page.answers:
        found = answer.access
        lines.append(f"{found.agent}: {'allowed' if found.allowed else 'disallowed'} ({reason(found)})")
        lines += [f"  {text}" for text in (found.rule and found.rule[:300], answer.since) if text]
    return "\n".join([*lines, _held_text(held), calendar_url(page.url)])
