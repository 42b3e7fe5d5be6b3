"""The published tables, with what only the store and the clock can add: bodies, the log, and staleness."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

from pipeline.derive.weeks import STALE_AFTER, last_good_run
from pipeline.figures.indexed import IndexedTables
from pipeline.model import clock
from pipeline.model.columns import from_arrow, schema, with_defaults
from pipeline.model.records import Observation
from pipeline.model.tables import Tables
from pipeline.store.bodies import read_body
from pipeline.store.folder import Store
from pipeline.upkeep.publishing import observation_rows
from pipeline.wording import labels


class View(IndexedTables):
    def __init__(self, store: Store, tables: Tables) -> None:
        super().__init__(tables, store.fictional)
        self._store = store

    def body(self, sha256: str | None) -> bytes | None:
        return read_body(self._store, sha256 or "")

    def observations(self, until: datetime | None) -> Iterator[list[Observation]]:
        """From the log, a run at a time."""
        return (
            from_arrow(Observation, with_defaults(Observation, table, schema(Observation).names))
            for table in observation_rows(self._store, self.tables, until)
        )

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
        return [*stale, labels.DAMAGED] if self.tables.missing else stale
