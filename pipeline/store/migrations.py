"""Brings a store of an older format up to date, one numbered step at a time.

A step leaves files that the format before it can still read, and may be run twice. The new number is written last, so
a kill or a full disk at any moment leaves a whole store of the old format.
"""

import shutil
from collections.abc import Callable
from typing import Any

import pyarrow.compute as pc

from pipeline.model.errors import StoreError
from pipeline.model.records import Observation, Question
from pipeline.model.terms import CopySource, Outcome, Topic
from pipeline.store import log
from pipeline.store.folder import FORMAT, Store, read_parquet, write_durably


def _question(search: dict[str, Any], witnessed: set[str]) -> Question:
    """Format 1 closed a search for good, even if its copies were lost or the listing was empty. Those are reopened."""
    found_nothing = search["target"] != Topic.CAPTURE_DAYS and search["domain"] not in witnessed
    outcome = Outcome.ERROR if search["error"] else Outcome.EMPTY if found_nothing else Outcome.ANSWERED
    return Question(search["domain"], search["at"], Topic(search["target"]), search["since"], outcome, search["error"])


def _to_format_2(store: Store) -> None:
    """Gives every file the new columns, so that pandas and DuckDB see one layout in each folder."""
    witnessed: set[str] = set()
    for kind in log.FOLDERS:
        for path in log.log_files(store, kind):
            try:
                table = log.read_file(path, kind)
            except StoreError:
                continue  # it stays as it is, and every reader goes on naming it
            log.write_table(store, kind, path.stem, table)
            if kind is Observation:
                copies = table.filter((pc.field("source") != CopySource.LIVE) & pc.field("sha256").is_valid())
                witnessed.update(copies["domain"].to_pylist())
    for path in sorted(store.path.glob("log/searches/*.parquet")):
        try:
            questions = [_question(search, witnessed) for search in read_parquet(path).to_pylist()]
        except StoreError:
            continue  # its questions are asked again
        log.write_records(store, Question, path.stem, questions)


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
                shutil.rmtree(store.path / "log" / "searches", ignore_errors=True)  # only format 1 reads them
