"""A run's share of the log, saved as it goes."""

import threading
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.model.columns import schema, to_arrow
from pipeline.store import log
from pipeline.store.folder import Store

# With the probes in flight (24) and those held for want of a reply (10), a kill costs under 50 outlets.
BATCH = 15


class Journal:
    def __init__(self, store: Store, run_id: str) -> None:
        self._store, self._run_id = store, run_id
        self._lock = threading.RLock()
        self._tables: dict[type, pa.Table] = {}
        self._unsaved: dict[type, list[Any]] = {}
        self._closed = False
        self.count = 0  # of the records added since it was opened

    def _saved(self, kind: type) -> pa.Table:
        if kind not in self._tables:
            path = log.log_path(self._store, kind, self._run_id)
            self._tables[kind] = log.read_file(path, kind) if path.exists() else schema(kind).empty_table()
        return self._tables[kind]

    def add(self, records: Sequence[Any]) -> None:
        with self._lock:
            if self._closed:  # a request that outlived its run
                return
            for record in records:
                self._unsaved.setdefault(type(record), []).append(record)
            self.count += len(records)
            if sum(map(len, self._unsaved.values())) >= BATCH:
                self.save()

    def save(self) -> None:
        """Rewrites the run's one file of each kind, so a kill leaves no scraps to merge."""
        with self._lock:
            for kind in log.FOLDERS:
                if records := self._unsaved.get(kind):
                    table = pa.concat_tables([self._saved(kind), to_arrow(kind, records)]).combine_chunks()
                    log.write_table(self._store, kind, self._run_id, table)
                    self._tables[kind] = table
                    del self._unsaved[kind]

    def table(self, kind: type, where: pc.Expression | None = None) -> pa.Table:
        """What is saved, by this start of the run and by earlier ones."""
        with self._lock:
            return self._saved(kind) if where is None else self._saved(kind).filter(where)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.save()
