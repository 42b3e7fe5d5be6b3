"""When blackouts began, and how well the last snapshot would have guessed it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date as Day
from datetime import datetime, timedelta

from pipeline.derive.dates import start_of
from pipeline.figures.counts import Counts
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.model.clock import WEEK
from pipeline.model.tables import Outlet
from pipeline.model.terms import StartMethod

NEAR = timedelta(days=30)


@dataclass(frozen=True)
class Start:
    outlet: Outlet
    after: datetime | None
    by: datetime
    date: datetime
    method: StartMethod

    @property
    def month(self) -> Day:
        return self.date.date().replace(day=1)


@dataclass(frozen=True, kw_only=True)
class Starts:
    each: list[Start]
    by_month: dict[Day, Counter[StartMethod]]  # by the first day of each month that has a start, oldest first
    crawler_only: bool
    counts: Counts  # of all the outlets that were looked at


def starts_of(outlets: Iterable[Outlet], crawler_only: bool = False) -> list[Start]:
    found = []
    for outlet in outlets:
        after, by = outlet.blackout_after, outlet.blackout_by
        if crawler_only:
            after, by = outlet.crawler_blocked_after, outlet.crawler_blocked_by
        if by:
            found.append(Start(outlet, after, by, *start_of(after, by, outlet.silent_since)))
    return found


def _by_month(starts: list[Start]) -> dict[Day, Counter[StartMethod]]:
    months: dict[Day, Counter[StartMethod]] = {}
    for start in sorted(starts, key=lambda start: start.date):
        months.setdefault(start.month, Counter())[start.method] += 1
    return months


def starts_among(tables: IndexedTables, filters: Filters, crawler_only: bool) -> Starts:
    def find() -> Starts:
        each = starts_of(tables.select(filters), crawler_only)
        return Starts(each=each, by_month=_by_month(each), crawler_only=crawler_only, counts=tables.counts(filters))

    return tables.remember(("starts", filters, crawler_only), find)


def shortcut_hits(starts: Iterable[Start]) -> tuple[int, int, int]:
    """Of the bracketed outlets with a last snapshot: those near the bracket, those of them still captured, and all."""
    near = still_captured = compared = 0
    for start in starts:
        snapshot, checked = start.outlet.last_snapshot_at, start.outlet.checked_at
        if start.method == StartMethod.BRACKETED and start.after and snapshot and checked:
            hit = start.after - NEAR <= snapshot <= start.by + NEAR
            compared += 1
            near += hit
            still_captured += hit and checked - snapshot <= WEEK
    return near, still_captured, compared
