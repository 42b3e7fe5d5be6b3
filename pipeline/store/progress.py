"""How far the present run has come, and why the last could not start, for pages that may be in another process."""

import contextlib
import json
import time
from dataclasses import asdict

from pipeline.model.errors import StoreError
from pipeline.model.progress import Progress
from pipeline.store.folder import Store

# A run rewrites the file every second. Asking its lock instead could turn away a run that is just starting.
_DEAD_AFTER = 10


def write_progress(store: Store, progress: Progress | None) -> None:
    path = store.path / "progress.json"
    with contextlib.suppress(StoreError, OSError):  # a full disk is for the run itself to report
        if progress:
            with store.replacing(path) as scratch:
                scratch.write_text(json.dumps(asdict(progress)))
        else:
            path.unlink(missing_ok=True)


def read_progress(store: Store) -> Progress | None:
    path = store.path / "progress.json"
    try:
        alive = time.time() - path.stat().st_mtime < _DEAD_AFTER
        return Progress(**json.loads(path.read_bytes())) if alive else None
    except (OSError, ValueError, TypeError):
        return None


def write_clock_fault(store: Store, fault: str | None) -> None:
    """Outside the log, as nothing can be dated while the clock is wrong."""
    path = store.path / "clock-fault.txt"
    if fault:
        store.write(path, fault.encode())
    else:
        path.unlink(missing_ok=True)


def read_clock_fault(store: Store) -> str | None:
    with contextlib.suppress(OSError):
        return (store.path / "clock-fault.txt").read_text("utf-8", "replace")
    return None
