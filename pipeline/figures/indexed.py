"""One set of published tables, indexed for reading. It never touches the store."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import pyarrow.compute as pc

from pipeline.figures.counts import Counts
from pipeline.figures.filters import BY_VERDICT, FILTERS, Choices, Filters, choices
from pipeline.figures.search import OutletSearch
from pipeline.model.columns import Row, from_arrow
from pipeline.model.tables import Change, Outlet, Tables, Version

Result = TypeVar("Result")
_MOST_REMEMBERED = 64


class IndexedTables:
    def __init__(self, tables: Tables, fictional: bool = False) -> None:
        self.tables, self.fictional, self.outlets = tables, fictional, tables.outlets
        self.listed = {outlet.domain: outlet for outlet in tables.outlets}
        self.ever_listed = {outlet.domain: outlet for outlet in tables.former_outlets} | self.listed
        self.search, self.former_search = OutletSearch(tables.outlets), OutletSearch(tables.former_outlets)
        self._remembered: dict[Hashable, Any] = {}
        self._spans: dict[str, dict[str, tuple[int, int]]] = {}

    def remember(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """A cache that ends with these tables. Visitors choose the keys, so it is bounded."""
        known = self._remembered.pop(key, None)
        result: Result = work() if known is None else known
        self._remembered[key] = result  # last, as the most recently used
        for oldest in list(self._remembered)[:-_MOST_REMEMBERED]:
            self._remembered.pop(oldest, None)
        return result

    @cached_property
    def choices(self) -> Choices:
        return choices(self.outlets)

    def positions(self, filters: Filters) -> list[int]:
        return self.remember(("positions", filters), lambda: filters.positions(self.search))

    def select(self, filters: Filters) -> list[Outlet]:
        return [self.outlets[position] for position in self.positions(filters)]

    def domains(self, filters: Filters) -> set[str]:
        """Whose history the filters choose, which can be an outlet that has left the roster."""
        kept = filters.positions(self.former_search) if filters.covers_former else []
        former = [self.tables.former_outlets[position] for position in kept]
        return {outlet.domain for outlet in self.select(filters) + former}

    def counts(self, filters: Filters | None = None) -> Counts:
        chosen = filters or Filters()

        def count() -> Counts:
            wider = chosen.only(FILTERS.keys() - BY_VERDICT)
            return replace(Counts.of(self.select(chosen)), any_verdict=None if wider == chosen else self.counts(wider))

        return self.remember(("counts", chosen), count)

    def rows_about(self, domain: str, table: str, kind: type[Row]) -> list[Row]:
        """One outlet's rows in an arrow table. They lie together, so a start and a length find them."""
        rows = getattr(self.tables, table)
        if table not in self._spans:
            spans, start = {}, 0
            for entry in pc.value_counts(rows["domain"]).to_pylist():
                spans[entry["values"]] = (start, entry["counts"])
                start += entry["counts"]
            self._spans[table] = spans
        return from_arrow(kind, rows.slice(*self._spans[table].get(domain, (0, 0))))

    def versions(self, domain: str) -> list[Version]:
        """Oldest first."""
        return self.rows_about(domain, "versions", Version)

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
