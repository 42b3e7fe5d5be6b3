"""Brings a store of an older format up to date, one numbered step at a time.

A step leaves files that the format before it can still read, and may be run twice. The new number is written last, so
a kill or a full disk at any moment leaves a whole store of the old format.
"""

import shutil
from collections.abc import Callable

from pipeline.model.errors import StoreError
from pipeline.store import log
from pipeline.store.folder import FORMAT, Store, write_durably


def _to_format_2(store: Store) -> None:
    """Gives every file the new columns, so that pandas and DuckDB see one layout in each folder."""
    for kind in log.FOLDERS:
        for path in log.log_files(store, kind):
            try:
                table = log.read_file(path, kind)
            except StoreError:
                continue  # it stays as it is, and every reader goes on naming it
            log.write_table(store, kind, path.stem, table)


MIGRATIONS: dict[int, Callable[[Store], None]] = {2: _to_format_2}


def _keep_way_back(store: Store) -> None:
    """Bodies are only ever added, so the log and the format's number are all that going back needs."""
    kept = store.path / f"format-{store.format}"
    shutil.rmtree(kept, ignore_errors=True)  # from an earlier try, since which the old version may have run
    with store.replacing(kept) as scratch:
        for path in [store.path / "format.json", *store.path.glob("log/*/*.parquet")]:
            copy = scratch / path.relative_to(store.path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_durably(copy, path.read_bytes())


def migrate(store: Store) -> None:
    with store.writing():
        store.read_format()  # another process may have done it while we waited
        while store.format < FORMAT:
            with store.run_lock():
                store.remove_scraps()
                _keep_way_back(store)
                MIGRATIONS[store.format + 1](store)
                store.write_format(store.format + 1)
