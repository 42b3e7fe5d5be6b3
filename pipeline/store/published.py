"""The published tables. Each set has a numbered folder that appears whole, so a reader never sees half of one."""

import contextlib
import hashlib
import json
import shutil
import time
from datetime import datetime
from functools import cache
from pathlib import Path

import pyarrow as pa

from pipeline.model.columns import from_arrow, schema, to_arrow, with_defaults
from pipeline.model.errors import StoreError
from pipeline.model.records import Run
from pipeline.model.tables import TABLES, Tables
from pipeline.store.folder import Store, parquet_bytes, read_parquet, write_durably
from pipeline.store.verdicts import rules_fingerprint

KINDS = {name: table.row for name, table in TABLES.items() if table.stored}
# Held as dictionaries, which takes the largest table to a third of its size in memory.
_REPEATING = {"months": ["domain", "month", "known_by", "source", "sha256", "robots_status"]}


@cache
def _version() -> bytes:
    """Differs whenever the columns or the judging rules do."""
    layout = repr({name: schema(kind).names for name, kind in KINDS.items()}).encode()
    return hashlib.sha256(layout + rules_fingerprint()).hexdigest().encode()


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
    stamp = {
        "generated_at": tables.generated_at.isoformat(),
        "missing": json.dumps(tables.missing),
        "clock_fault": tables.clock_fault or "",
    }
    with store.replacing(store.path / "tables" / f"{number:014}") as scratch:
        scratch.mkdir()
        for name, kind in KINDS.items():
            rows = getattr(tables, name)
            table = rows.cast(schema(kind)) if isinstance(rows, pa.Table) else to_arrow(kind, rows)
            stamped = table.replace_schema_metadata(stamp | {"version": _version()})
            write_durably(scratch / f"{name}.parquet", parquet_bytes(stamped))
    for folder in older:
        shutil.rmtree(folder, ignore_errors=True)


def read_table(folder: Path, name: str) -> pa.Table:
    path = folder / f"{name}.parquet"
    table = read_parquet(path, repeating=_REPEATING.get(name))
    if (table.schema.metadata or {}).get(b"version") != _version():
        raise StoreError(f"{path} was not written by this version: run `ia-blackout-pulse verify --rebuild`")
    return table


def _any_versions_runs(store: Store) -> pa.Table | None:
    with contextlib.suppress(FileNotFoundError, StoreError):
        if folder := current_folder(store):
            return read_parquet(folder / "runs.parquet")
    return None


def are_outdated(store: Store) -> bool:
    runs = _any_versions_runs(store)
    return runs is not None and (runs.schema.metadata or {}).get(b"version") != _version()


def read_runs(store: Store) -> list[Run]:
    """Empty if there are no tables to read."""
    runs = _any_versions_runs(store)
    return [] if runs is None else from_arrow(Run, with_defaults(Run, runs, schema(Run).names))


def read_tables(store: Store) -> tuple[Path, Tables]:
    """Takes no lock. If a newer set replaces the one being read, it reads that."""
    while folder := current_folder(store):
        try:
            read = {name: read_table(folder, name) for name in KINDS}
        except FileNotFoundError:
            if current_folder(store) == folder:
                break
            continue
        stamp = read["runs"].schema.metadata
        return folder, Tables(
            generated_at=datetime.fromisoformat(stamp[b"generated_at"].decode()),
            clock_fault=stamp[b"clock_fault"].decode() or None,
            missing=json.loads(stamp[b"missing"]),
            **{name: rows if TABLES[name].in_columns else from_arrow(KINDS[name], rows) for name, rows in read.items()},
        )
    raise StoreError(f"{store.path} lacks its published tables: run `ia-blackout-pulse verify --rebuild`")
