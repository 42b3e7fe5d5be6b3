"""Writes the log that weekly runs over the fictional outlets would have left."""

import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

from pipeline.archives.captures import Capture, between
from pipeline.demo.world import Site, days_before, invent
from pipeline.derive.archive import month_at, month_number
from pipeline.derive.outlets import Backlog
from pipeline.derive.sorted_rows import Bracket
from pipeline.history.blackout_start import find_start
from pipeline.model import clock
from pipeline.model.records import CaptureMonth, Observation, Question, RosterEntry, Run, Snapshot
from pipeline.model.terms import ArchiveAccess, CopySource, Outcome, RosterSource, RunKind, RunStatus, Stage, Topic
from pipeline.robots.verdict import judge
from pipeline.run.witness import shows
from pipeline.store import log
from pipeline.store.bodies import save_body
from pipeline.store.folder import Store
from pipeline.upkeep.publishing import publish

_OLDEST_COPY = 900  # days before the first run
_NEWLY_LISTED = 6  # outlets that no run has reached yet


class _Logbook:
    def __init__(self, store: Store, newest: datetime) -> None:
        self.store, self.newest = store, newest
        self.keep = cache(partial(save_body, store))
        self.judge = cache(judge)

    def age(self, moment: datetime) -> float:
        return (self.newest - moment) / timedelta(days=1)

    def save(self, run_id: str, records: list[Any]) -> None:
        by_kind = defaultdict(list)
        for record in records:
            by_kind[type(record)].append(record)
        for kind, rows in by_kind.items():
            log.write_records(self.store, kind, run_id, rows)


class _PastReader:
    """Stands in for a witness, for the real search."""

    def __init__(self, book: _Logbook, site: Site, target: str) -> None:
        self._book, self._site, self._target = book, site, target
        self.read: set[Capture] = set()

    def shuts_out(self, capture: Capture) -> bool:
        self.read.add(capture)
        return shows(self._target, self._book.judge(self._site.file(self._book.age(capture.at))))

    def is_usable(self, capture: Capture) -> bool:
        return True


def _probe(book: _Logbook, site: Site, at: datetime, age: float) -> Observation:
    url = f"https://{site.profile.host}/robots.txt"
    if age <= site.down_for:
        status, reason = site.failure
        return Observation(site.profile.domain, at, CopySource.LIVE, url, status, None, reason, at)
    return Observation(site.profile.domain, at, CopySource.LIVE, url, 200, book.keep(site.file(age)), None, at)


def _snapshot(book: _Logbook, site: Site, at: datetime, age: float) -> Snapshot:
    if site.is_hidden(age):
        return Snapshot(site.profile.domain, at, ArchiveAccess.EXCLUDED)
    return Snapshot(
        site.profile.domain, at, ArchiveAccess.VISIBLE, days_before(book.newest, max(site.last_captured, age + 0.4))
    )


def _week(book: _Logbook, sites: list[Site], age: int, chance: random.Random) -> tuple[list[Run], list[Any]]:
    start = days_before(book.newest, age)
    times = [start + timedelta(milliseconds=3_600_000 * turn // len(sites)) for turn in range(len(sites))]
    visits = list(zip(chance.sample(sites, len(sites)), times, strict=True))
    probes = [_probe(book, site, at, age) for site, at in visits]
    run = partial(Run, log.new_id(start), kind=RunKind.WEEKLY, started_at=start, finished_at=times[-1], resumable=False)
    total, failed = len(sites), sum(probe.sha256 is None for probe in probes)
    rows = [
        run(source=RosterSource.SITE_LIST, status=RunStatus.OK, attempted=total, succeeded=total),
        run(source=Stage.ROBOTS, status=RunStatus.OK, attempted=total, succeeded=total - failed, failed=failed),
    ]
    if age % 91 == 14:
        refused = "the Archive answered 429 3 times in a row"
        return [
            *rows,
            run(source=Stage.SNAPSHOTS, status=RunStatus.FAILED, attempted=total, failed=total, error_msg=refused),
        ], probes
    rows.append(run(source=Stage.SNAPSHOTS, status=RunStatus.OK, attempted=total, succeeded=total))
    return rows, [*probes, *(_snapshot(book, site, at, age) for site, at in visits)]


def _captures(book: _Logbook, site: Site, own: Bracket) -> list[Capture]:
    if site.copied_every is None:
        return []
    newest = book.age(own.by) + site.copied_every * (0.2 + len(site.profile.domain) % 7 / 10)
    ages = (newest + days for days in range(0, _OLDEST_COPY if own.after is None else 30, site.copied_every))
    moments = [moment for age in ages if between(moment := days_before(book.newest, age), own.after, own.by)]
    address = f"https://{site.profile.host}/robots.txt?saved=%Y%m%d%H%M%S"
    return [Capture(at, at.strftime(address), str(hash(site.file(book.age(at))))) for at in reversed(moments)]


def _search(
    book: _Logbook, site: Site, targets: dict[Topic, Bracket], at: datetime
) -> Iterator[Observation | Question]:
    found: set[Capture] = set()
    for target, own in targets.items():
        reader = _PastReader(book, site, target)
        found.update(filter(None, find_start(iter([_captures(book, site, own)]), reader)), reader.read)
        yield Question(site.profile.domain, at, target, own.by, Outcome.ANSWERED)
    source = CopySource.NEWS_HOMEPAGES if site.is_hidden(0) else CopySource.WAYBACK
    for copy in found:
        yield Observation(
            site.profile.domain, copy.at, source, copy.url, 200, book.keep(site.file(book.age(copy.at))), None, at
        )


def _saved_days(book: _Logbook, site: Site, at: datetime, chance: random.Random) -> Iterator[CaptureMonth | Question]:
    last = days_before(book.newest, site.last_captured + 0.4).date()
    usual = chance.randint(6, 24)
    for number in range(month_number(last) + 1):
        days = min(usual + chance.randint(-4, 4), last.day if number == month_number(last) else 28)
        yield CaptureMonth(site.profile.domain, at, month_at(number), 2**days - 1)
    yield Question(site.profile.domain, at, Topic.CAPTURE_DAYS, None, Outcome.ANSWERED)


def _history(book: _Logbook, sites: list[Site], backlog: Backlog, at: datetime, chance: random.Random) -> list[Any]:
    records: list[Any] = []
    for site in sites:
        if targets := {topic: dating.gap for topic, dating in backlog.datings[site.profile.domain].items()}:
            records += _search(book, site, targets, at)
            records += () if site.is_hidden(0) else _saved_days(book, site, at, chance)
    return records


def build(folder: Path, outlets: int = 900, weeks: int = 52, weeks_ago: int = 0) -> Store:
    """Our own checks cover `weeks` and end `weeks_ago`. Past copies reach back over two years before them."""
    chance = random.Random(2026)
    store = Store(folder)
    store.create(fictional=True)
    book = _Logbook(store, clock.week_start(clock.now() - timedelta(weeks=weeks_ago, hours=3)))
    sites = invent(outlets, chance)
    listed_at = days_before(book.newest, 7 * (weeks - 1))
    book.save("000000001", [RosterEntry.of(site.profile, RosterSource.SITE_LIST, listed_at) for site in sites])
    for age in range(7 * (weeks - 1), -1, -7):
        rows, records = _week(book, sites[:-_NEWLY_LISTED], age, chance)
        book.save(rows[0].run_id, [*rows, *records])

    finished = book.newest + timedelta(hours=2)
    history = _history(book, sites, publish(store)[1], finished, chance)
    searches = sum(isinstance(record, Question) for record in history)
    rows.append(
        Run(
            rows[0].run_id,
            Stage.DATING,
            RunKind.WEEKLY,
            book.newest,
            finished,
            RunStatus.OK,
            searches,
            searches,
            resumable=False,
        )
    )
    book.save(rows[0].run_id, [*rows, *records, *history])
    publish(store)
    return store
