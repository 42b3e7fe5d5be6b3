"""A run's rows in the `runs` table, and the choice between resuming and starting anew."""

import contextlib
from dataclasses import replace
from typing import Any, Self

import pyarrow.compute as pc

from pipeline.derive.weeks import is_this_week, is_unfinished, latest_weekly
from pipeline.model import clock
from pipeline.model.columns import from_arrow
from pipeline.model.errors import StoreError
from pipeline.model.records import Observation, Question, Run, Snapshot
from pipeline.model.terms import CopySource, RunKind, Stage
from pipeline.run.journal import Journal
from pipeline.store import log, published
from pipeline.store.folder import Store


def _counts(journal: Journal) -> dict[str, tuple[int, int]]:
    """Attempts and failures of each stage. They are counted from the log, so a resumed run counts nothing twice."""
    probes = journal.table(Observation, pc.field("source") == CopySource.LIVE)
    snapshots = journal.table(Snapshot)
    searches = {(row["domain"], row["topic"]): row["error"] for row in journal.table(Question).to_pylist()}
    return {
        Stage.ROBOTS: (
            probes.num_rows,
            len(probes.filter(pc.field("sha256").is_null() | (pc.field("page_bytes") > 0))),
        ),
        Stage.SNAPSHOTS: (snapshots.num_rows, snapshots["access"].null_count),
        Stage.DATING: (len(searches), sum(error is not None for error in searches.values())),
    }


def awaits_publishing(store: Store) -> bool:
    """A kill or a full disk can come between a run's last record and the tables that show it as finished."""
    return is_unfinished(latest_weekly(published.read_runs(store)))


class Ledger:
    def __init__(self, store: Store, rows: list[Run]) -> None:
        self._store = store
        self.rows = {row.source: row for row in rows}
        self.run_id, self.kind, self.started_at = rows[0].run_id, rows[0].kind, rows[0].started_at
        self.journal = Journal(store, self.run_id)
        self.unanswered: list[str] = []  # snapshot questions that left no record

    @classmethod
    def open(cls, store: Store, kind: RunKind, sources: list[str]) -> Self:
        """A weekly run that began this week and has work left is resumed. An older one is closed."""
        now = clock.now()
        rows = latest_weekly(log.read_runs(store)) if kind == RunKind.WEEKLY else []
        if is_this_week(rows, now) and (is_unfinished(rows) or awaits_publishing(store)):
            ledger = cls(store, rows)
        else:
            if is_unfinished(rows):
                with contextlib.suppress(StoreError):  # its files may be damaged, which must not cost this week
                    cls(store, rows).end_unfinished(
                        resumable=False, error_msg="closed unfinished when a new week began"
                    )
            ledger = cls(store, [Run(log.new_id(now), sources[0], kind, now)])
        for source in sources:
            if source not in ledger.rows or ledger.rows[source].resumable:
                ledger.rows[source] = Run(ledger.run_id, source, kind, ledger.started_at)
        for source in ledger.rows.keys() - sources:  # turned off since the run began
            ledger.note(source, resumable=False)
        ledger.save()
        return ledger

    def is_open(self, source: str) -> bool:
        return self.rows[source].resumable

    def note(self, source: str, **changes: Any) -> None:
        self.rows[source] = replace(self.rows[source], **changes)

    def finish(self, source: str, status: str, error_msg: str | None = None) -> None:
        self.count()
        self.note(source, status=status, error_msg=error_msg, finished_at=clock.now(), resumable=False)
        self.save()

    def end_unfinished(self, **changes: Any) -> None:
        self.count()
        for source, row in self.rows.items():
            if row.resumable:
                self.note(source, finished_at=row.finished_at or clock.now(), **changes)
        self.save()

    def count(self) -> None:
        """Saves the journal first: a stage must never be marked as done before its work is on disk."""
        self.journal.save()
        for stage, (attempted, failed) in _counts(self.journal).items():
            if self.is_open(stage):
                silent = len(self.unanswered) if stage == Stage.SNAPSHOTS else 0
                self.note(stage, attempted=attempted + silent, succeeded=attempted - failed, failed=failed + silent)

    def save(self) -> None:
        self.count()
        path, now = log.log_path(self._store, Run, self.run_id), clock.now()
        logged = from_arrow(Run, log.read_file(path, Run)) if path.exists() else []
        past_days = [row for row in logged if not row.recorded_at or row.recorded_at.date() != now.date()]
        today = [replace(row, recorded_at=now) for row in self.rows.values()]
        log.write_records(self._store, Run, self.run_id, past_days + today)
