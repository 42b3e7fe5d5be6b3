"""One set of published tables, indexed for reading."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import pyarrow.compute as pc

from pipeline.derive.weeks import STALE_AFTER, last_good_run
from pipeline.figures.counts import Counts
from pipeline.figures.filters import Filters, searchable
from pipeline.model import clock
from pipeline.model.columns import from_arrow
from pipeline.model.records import Observation
from pipeline.model.tables import Change, Outlet, Tables, Version
from pipeline.store import log
from pipeline.store.bodies import read_body
from pipeline.store.folder import Store
from pipeline.wording import labels

Result = TypeVar("Result")
_MOST_REMEMBERED = 64


class View:
    def __init__(self, store: Store, tables: Tables) -> None:
        self._store, self.tables = store, tables
        self.fictional = store.fictional
        self.outlets = tables.outlets
        self.listed = {outlet.domain: outlet for outlet in tables.outlets}
        self.ever_listed = {outlet.domain: outlet for outlet in tables.former_outlets} | self.listed
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """A cache that ends with these tables. Visitors choose the keys, so it is bounded."""
        known = self._remembered.pop(key, None)
        result: Result = work() if known is None else known
        self._remembered[key] = result  # last, as the most recently used
        for oldest in list(self._remembered)[:-_MOST_REMEMBERED]:
            self._remembered.pop(oldest, None)
        return result

    @cached_property
    def owners(self) -> set[str]:
        return {outlet.owner for outlet in self.outlets if outlet.owner}

    @cached_property
    def _texts(self) -> list[str]:
        return [searchable(outlet) for outlet in self.outlets]

    def positions(self, filters: Filters) -> list[int]:
        return self.remember(("positions", filters), lambda: filters.positions(self.outlets, lambda: self._texts))

    def select(self, filters: Filters) -> list[Outlet]:
        return [self.outlets[position] for position in self.positions(filters)]

    def domains(self, filters: Filters) -> set[str]:
        """Whose history the filters choose. An outlet off the roster has a place and an owner, but no verdict now."""
        former = [] if filters.blackout or filters.status or filters.agent else self.tables.former_outlets
        kept = filters.positions(former, lambda: [searchable(outlet) for outlet in former])
        return {outlet.domain for outlet in self.select(filters)} | {former[position].domain for position in kept}

    def counts(self, filters: Filters | None = None) -> Counts:
        chosen = filters or Filters()
        return self.remember(("counts", chosen), lambda: Counts.of(self.select(chosen)))

    @cached_property
    def _version_rows(self) -> dict[str, tuple[int, int]]:
        """Where each outlet's versions start, and how many there are. They lie together."""
        rows, start = {}, 0
        for entry in pc.value_counts(self.tables.versions["domain"]).to_pylist():
            rows[entry["values"]] = (start, entry["counts"])
            start += entry["counts"]
        return rows

    def versions(self, domain: str) -> list[Version]:
        """Oldest first."""
        return from_arrow(Version, self.tables.versions.slice(*self._version_rows.get(domain, (0, 0))))

    @cached_property
    def _changes(self) -> dict[str, list[Change]]:
        by_domain = defaultdict(list)
        for change in self.tables.changes:
            by_domain[change.domain].append(change)
        return by_domain

    def changes(self, domain: str) -> list[Change]:
        return self._changes.get(domain, [])

    def name(self, domain: str) -> str:
        return self.ever_listed[domain].name if domain in self.ever_listed else domain

    def body(self, sha256: str | None) -> bytes | None:
        return read_body(self._store, sha256 or "")

    def observations(self, until: datetime | None) -> Iterator[list[Observation]]:
        """From the log, a run at a time."""
        return (from_arrow(Observation, table) for table in log.Reader(self._store, until).by_run(Observation))

    @cached_property
    def last_good_run(self) -> datetime | None:
        return last_good_run(self.tables.runs)

    @property
    def is_stale(self) -> bool:
        return self.last_good_run is not None and clock.now() - self.last_good_run > STALE_AFTER

    @property
    def warnings(self) -> list[str]:
        """What must go with any figure from these tables."""
        stale = [labels.staleness(self.last_good_run)] if self.last_good_run and self.is_stale else []
        return stale + [labels.DAMAGED] * bool(self.tables.lost_files)
