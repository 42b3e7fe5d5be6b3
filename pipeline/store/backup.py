"""A copy of the store at one moment, as a .tar.gz."""

import io
import os
import tarfile
from pathlib import Path

from pipeline.model.errors import PulseError
from pipeline.model.terms import RunKind
from pipeline.store import log, published
from pipeline.store.folder import Store


def _add(archive: tarfile.TarFile, store: Store, path: Path, content: bytes | None = None) -> None:
    content = path.read_bytes() if content is None else content
    entry = tarfile.TarInfo(path.relative_to(store.path).as_posix())
    entry.size, entry.mtime = len(content), int(path.stat().st_mtime)
    archive.addfile(entry, io.BytesIO(content))


def _log_at_one_moment(store: Store) -> dict[Path, bytes | None]:
    """A run can be writing only the newest files of its kind. Those are read now, and the others can wait."""
    with store.saving():
        runs = [run for run in log.read_runs(store) if not run.misdated]
        growing = {max((run.run_id for run in runs if run.kind == kind), default="") for kind in RunKind}
        paths = sorted(store.path.glob("log/*/*.parquet"))
        return {path: path.read_bytes() if path.stem in growing else None for path in paths}


def _pack(store: Store, archive: tarfile.TarFile) -> None:
    with store.writing():
        tables = published.current_folder(store)
        others = [store.path / "format.json", *(sorted(tables.iterdir()) if tables else ())]
        for path, content in (dict.fromkeys(others) | _log_at_one_moment(store)).items():
            _add(archive, store, path, content)
    for path in sorted(store.path.glob("bodies/*/*")):  # last, as a body is saved before the log names it
        _add(archive, store, path)


def back_up(store: Store, target: Path) -> None:
    """An earlier file of that name stays until the new one is whole."""
    scratch = target.parent / f".{target.name}.{os.getpid()}.partial"
    try:
        with scratch.open("wb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as archive:
                _pack(store, archive)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise PulseError(f"cannot back up to {target}: {error.strerror}") from None
    finally:
        scratch.unlink(missing_ok=True)
