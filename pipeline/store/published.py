"""The published tables. Each set has a numbered folder that appears whole, so a reader never sees half of one."""

import shutil
import time
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from pipeline.model.columns import from_arrow, schema, to_arrow
from pipeline.model.errors import StoreError
from pipeline.model.records import Run
from pipeline.model.tables import Change, Outlet, Tables, Version
from pipeline.store.folder import Store, parquet_bytes, read_parquet, write_durably

KINDS: dict[str, type] = {
    "outlets": Outlet,
    "former_outlets": Outlet,
    "changes": Change,
    "runs": Run,
    "versions": Version,
}


def _generations(store: Store) -> list[Path]:
    try:
        return sorted(path for path in (store.path / "tables").iterdir() if path.name.isdecimal())
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StoreError(f"cannot read {store.path / 'tables'}: {error.strerror}") from None


def current_folder(store: Store) -> Path | None:
    return next(reversed(_generations(store)), None)


def write_tables(store: Store, tables: Tables) -> None:
    """The caller holds the write lock."""
    older = _generations(store)
    # From the clock, so that a server does not take a set for one it has read, even if all were removed in between.
    number = max(time.time_ns() // 1_000_000, int(older[-1].name) + 1 if older else 0)
    stamp = {"generated_at": tables.generated_at.isoformat(), "lost_files": str(tables.lost_files)}
    with store.replacing(store.path / "tables" / f"{number:014}") as scratch:
        scratch.mkdir()
        for name, kind in KINDS.items():
            rows = getattr(tables, name)
            table = rows if isinstance(rows, pa.Table) else to_arrow(kind, rows)
            stamped = table.replace_schema_metadata(stamp)
            write_durably(scratch / f"{name}.parquet", parquet_bytes(stamped))
    for folder in older:
        shutil.rmtree(folder, ignore_errors=True)


def read_table(folder: Path, name: str) -> pa.Table:
    path = folder / f"{name}.parquet"
    table = read_parquet(path)
    if table.column_names != schema(KINDS[name]).names or b"lost_files" not in (table.schema.metadata or {}):
        raise StoreError(f"{path} was not written by this version: run `ia-blackout-pulse verify --rebuild`")
    return table


def read_runs(store: Store) -> list[Run]:
    """Empty if there are no tables to read."""
    folder = current_folder(store)
    try:
        return from_arrow(Run, read_table(folder, "runs")) if folder else []
    except (FileNotFoundError, StoreError):
        return []


def read_tables(store: Store) -> tuple[Path, Tables]:
    """Takes no lock. If a newer set replaces the one being read, it reads that."""
    while folder := current_folder(store):
        try:
            read = {name: read_table(folder, name) for name in KINDS}
        except FileNotFoundError:
            if current_folder(store) == folder:
                break
            continue
        return folder, Tables(
            generated_at=datetime.fromisoformat(read["outlets"].schema.metadata[b"generated_at"].decode()),
            outlets=from_arrow(Outlet, read["outlets"]),
            former_outlets=from_arrow(Outlet, read["former_outlets"]),
            changes=from_arrow(Change, read["changes"]),
            runs=from_arrow(Run, read["runs"]),
            versions=read["versions"],
            lost_files=int(read["outlets"].schema.metadata[b"lost_files"]),
        )
    raise StoreError(f"{store.path} lacks its published tables: run `ia-blackout-pulse verify --rebuild`")
