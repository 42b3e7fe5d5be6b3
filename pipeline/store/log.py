"""The log on disk: a folder for each kind of record, and in it one parquet file for each run."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.columns import Row, columns, from_arrow, schema, to_arrow
from pipeline.errors import StoreError
from pipeline.records import (
    HISTORY_STAGE,
    ROBOTS_STAGE,
    SNAPSHOT_STAGE,
    CaptureMonth,
    Observation,
    RosterEntry,
    Run,
    Search,
    Snapshot,
)
from pipeline.store.folder import Store, parquet_bytes, read_parquet

# In the order of saving: a record that marks work as done must never reach the disk before that work.
FOLDERS: dict[type, str] = {
    RosterEntry: "roster",
    Observation: "observations",
    Snapshot: "snapshots",
    CaptureMonth: "captures",
    Search: "searches",
    Run: "runs",
}
STAGES: dict[str, type] = {ROBOTS_STAGE: Observation, SNAPSHOT_STAGE: Snapshot, HISTORY_STAGE: Search}
_RECORDED = {Observation: "recorded_at", Run: "started_at"}
_FILES_AT_ONCE = 20


def new_id(moment: datetime) -> str:
    """Sorts by time."""
    return f"{moment:%Y%m%dT%H%M%S}.{moment.microsecond // 1000:03}Z-{uuid.uuid4().hex[:4]}"


def log_path(store: Store, kind: type, name: str) -> Path:
    return store.path / "log" / FOLDERS[kind] / f"{name}.parquet"


def log_files(store: Store, kind: type) -> list[Path]:
    return sorted((store.path / "log" / FOLDERS[kind]).glob("[!.]*.parquet"))


def write_table(store: Store, kind: type, name: str, table: pa.Table) -> None:
    store.write(log_path(store, kind, name), parquet_bytes(table))


def write_records(store: Store, kind: type[Row], name: str, records: Sequence[Row]) -> None:
    write_table(store, kind, name, to_arrow(kind, records))


def read_file(path: Path, kind: type, names: list[str] | None = None, repeating: list[str] | None = None) -> pa.Table:
    names = names or schema(kind).names
    table = read_parquet(path, names, repeating)
    if table.column_names != names:
        raise StoreError(f"{path} is not a {FOLDERS[kind]} file of this store")
    return table


def _until(table: pa.Table, kind: type, until: datetime | None) -> pa.Table:
    return table.filter(pc.field(_RECORDED.get(kind, "at")) < until) if until else table


def read_tables(store: Store, kind: type, until: datetime | None = None) -> Iterator[pa.Table]:
    """One run at a time, oldest first."""
    return (_until(read_file(path, kind), kind, until) for path in log_files(store, kind))


def read_records(
    store: Store, kind: type[Row], until: datetime | None = None, where: pc.Expression | None = None
) -> list[Row]:
    tables = [table if where is None else table.filter(where) for table in read_tables(store, kind, until)]
    return from_arrow(kind, pa.concat_tables(tables)) if tables else []


def read_frame(store: Store, kind: type, names: list[str], until: datetime | None = None) -> pd.DataFrame:
    """Years of rows in little memory: text comes as categories, merged a few files at a time."""
    text = [column.name for column in columns(kind) if column.kind is str and column.name in names]
    wanted = list(dict.fromkeys([*names, _RECORDED.get(kind, "at")]))
    paths = log_files(store, kind)
    chunks = []
    for start in range(0, len(paths), _FILES_AT_ONCE):
        tables = [read_file(path, kind, wanted, text) for path in paths[start : start + _FILES_AT_ONCE]]
        chunks.append(_until(pa.concat_tables(tables), kind, until).select(names).unify_dictionaries().combine_chunks())
    whole = pa.concat_tables(chunks).unify_dictionaries() if chunks else schema(kind).empty_table().select(names)
    frame: pd.DataFrame = whole.to_pandas(use_threads=False, date_as_object=False)
    return frame.astype(dict.fromkeys(text, "category"))
