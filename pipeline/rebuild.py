"""Joins the store to the derivation: read the log, derive, publish."""

import gc
from datetime import datetime

import pyarrow as pa

from pipeline import clock
from pipeline.derive import archive, files
from pipeline.derive.outlets import Backlog, Log, derive
from pipeline.records import CaptureMonth, Observation, RosterEntry, Run, Search, Snapshot
from pipeline.store import log
from pipeline.store.folder import Store
from pipeline.store.published import write_tables
from pipeline.store.verdicts import verdicts_for
from pipeline.tables import Tables


def _as_it_stood(run: Run, until: datetime | None) -> Run:
    if until is None or (run.finished_at and run.finished_at < until):
        return run
    return Run(run.run_id, run.source, run.kind, run.started_at)


def _read_log(store: Store, until: datetime | None) -> Log:
    # In the reverse of the order of saving, so that no mark of finished work is read without that work.
    return Log(
        runs=[_as_it_stood(run, until) for run in log.read_records(store, Run, until)],
        searches=log.read_frame(store, Search, archive.SEARCH_COLUMNS, until),
        captures=log.read_frame(store, CaptureMonth, archive.CAPTURE_COLUMNS, until),
        snapshots=log.read_frame(store, Snapshot, archive.SNAPSHOT_COLUMNS, until),
        observations=log.read_frame(store, Observation, files.COLUMNS, until),
        roster=log.read_records(store, RosterEntry, until),
    )


def derive_from(store: Store, until: datetime | None = None, remember: bool = False) -> tuple[Tables, Backlog]:
    """From what was recorded before `until`. Without `remember` it writes nothing."""
    seen = _read_log(store, until)
    verdicts = verdicts_for(store, seen.observations["sha256"].cat.categories.tolist(), remember)
    return derive(seen, verdicts, clock.now())


def publish(store: Store) -> tuple[Tables, Backlog]:
    with store.writing():
        tables, backlog = derive_from(store, remember=True)
        write_tables(store, tables)
    pa.default_memory_pool().release_unused()
    return tables, backlog


def release_memory() -> None:
    """For a server that is about to idle for a week, in which nothing else would collect a run's garbage."""
    gc.collect()
    pa.default_memory_pool().release_unused()
