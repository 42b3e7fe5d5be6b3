"""Joins the store to the derivation: read the log, derive, publish."""

from dataclasses import replace
from datetime import datetime

import pyarrow as pa

from pipeline.derive import archive, files
from pipeline.derive.outlets import Backlog, Log, derive
from pipeline.model import clock
from pipeline.model.errors import StoreError
from pipeline.model.records import CaptureMonth, Observation, RosterEntry, Run, Search, Snapshot
from pipeline.model.tables import Tables
from pipeline.store import log, published
from pipeline.store.folder import Store
from pipeline.store.verdicts import verdicts_for


def _as_it_stood(run: Run, until: datetime | None) -> Run:
    if until is None or (run.finished_at and run.finished_at < until):
        return run
    return Run(run.run_id, run.source, run.kind, run.started_at)


def _read_log(reader: log.Reader, until: datetime | None) -> Log:
    # In the reverse of the order of saving, so that no mark of finished work is read without that work.
    return Log(
        runs=[_as_it_stood(run, until) for run in reader.records(Run)],
        searches=reader.frame(Search, archive.SEARCH_COLUMNS),
        captures=reader.frame(CaptureMonth, archive.CAPTURE_COLUMNS),
        snapshots=reader.frame(Snapshot, archive.SNAPSHOT_COLUMNS),
        observations=reader.frame(Observation, files.COLUMNS),
        roster=reader.records(RosterEntry),
    )


def derive_from(store: Store, until: datetime | None = None, remember: bool = False) -> tuple[Tables, Backlog]:
    """From what was recorded before `until`. Without `remember` it writes nothing."""
    if not log.log_files(store, Run) and published.read_runs(store):
        raise StoreError(f"{store.path} has lost its log: restore it, or remove its tables to start afresh")
    reader = log.Reader(store, until)
    seen = _read_log(reader, until)
    hashes = set(seen.observations["sha256"].cat.categories)
    verdicts = verdicts_for(store, hashes, remember)
    tables, backlog = derive(seen, verdicts, clock.now())
    lost_bodies = hashes.difference(verdicts["sha256"].to_pylist())
    lost = len(reader.damaged) + len(log.missing_files(store, seen.runs)) + len(lost_bodies)
    return replace(tables, lost_files=lost), backlog


def publish(store: Store) -> tuple[Tables, Backlog]:
    with store.writing():
        tables, backlog = derive_from(store, remember=True)
        published.write_tables(store, tables)
    release_memory()
    return tables, backlog


def release_memory() -> None:
    """The allocator would keep it, and a server would stay at its peak."""
    pa.default_memory_pool().release_unused()
