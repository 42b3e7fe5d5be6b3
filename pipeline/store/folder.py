"""The data folder: its format, its locks, and writes that either happen whole or not at all."""

import contextlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from pipeline.model.errors import StoreError

FORMAT = 2


class Store:
    """Opening one reads its format and changes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._marker = self.path / "format.json"
        self.format, self.fictional = FORMAT, False
        self.read_format()

    @property
    def exists(self) -> bool:
        return self._marker.exists()

    def read_format(self) -> None:
        try:
            marker = json.loads(self._marker.read_bytes())
            if marker["format"] > FORMAT:
                raise StoreError(
                    f"{self.path} has the newer store format {marker['format']}: upgrade ia-blackout-pulse to open it"
                )
            self.format, self.fictional = max(int(marker["format"]), 1), bool(marker["fictional"])
        except FileNotFoundError:
            pass
        except OSError as error:
            raise StoreError(f"cannot read the data folder {self.path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError):
            raise StoreError(f"{self._marker} is damaged: restore it from a backup") from None

    def create(self, fictional: bool = False) -> None:
        if not self.exists:
            self.fictional = fictional
            with self.writing():
                self.write_format(FORMAT)

    def write_format(self, number: int) -> None:
        self.write(self._marker, json.dumps({"format": number, "fictional": self.fictional}).encode())
        self.format = number

    @contextlib.contextmanager
    def reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"cannot write to the data folder {self.path}: {error.strerror or error}") from None

    def _lock(self, name: str, timeout: float) -> contextlib.AbstractContextManager[object]:
        """It dies with its process."""
        with self.reporting_faults():
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                return FileLock(self.path / name).acquire(timeout=timeout)
            except Timeout:
                raise StoreError(f"another run is under way in {self.path}") from None

    def run_lock(self) -> contextlib.AbstractContextManager[object]:
        """One run at a time."""
        return self._lock("run.lock", timeout=0)

    def writing(self) -> contextlib.AbstractContextManager[object]:
        """One edit of the roster or the published tables at a time. A run's own files need only its lock."""
        return self._lock("write.lock", timeout=-1)

    def saving(self) -> contextlib.AbstractContextManager[object]:
        """Held for the instant in which a run saves a batch, so that a backup never sees half of one."""
        return self._lock("save.lock", timeout=-1)

    def remove_scraps(self) -> None:
        """Those that a kill left. The caller holds both locks."""
        shutil.rmtree(self.path / "partial", ignore_errors=True)

    @contextlib.contextmanager
    def replacing(self, target: Path) -> Iterator[Path]:
        """A scratch path to make a file or folder at, which is then renamed to `target`."""
        scratch = self.path / "partial" / uuid.uuid4().hex
        with self.reporting_faults():
            try:
                scratch.parent.mkdir(exist_ok=True)
                yield scratch
                target.parent.mkdir(parents=True, exist_ok=True)
                scratch.replace(target)
            finally:
                if scratch.is_dir():
                    shutil.rmtree(scratch, ignore_errors=True)
                scratch.unlink(missing_ok=True)

    def write(self, target: Path, content: bytes) -> None:
        with self.replacing(target) as scratch:
            write_durably(scratch, content)


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # else a power cut can leave the new name on an empty file


def parquet_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return bytes(sink.getvalue())


def read_parquet(path: Path, columns: list[str] | None = None, repeating: list[str] | None = None) -> pa.Table:
    """`repeating` names the text columns to read as dictionaries. A missing file raises FileNotFoundError."""
    try:
        # Through memory, so that the file is open for an instant only and can be replaced at any time.
        content = pa.BufferReader(path.read_bytes())
        footer = pq.read_metadata(content)
        present = [name for name in repeating or () if name in footer.schema.names]
        file = pq.ParquetFile(content, metadata=footer, read_dictionary=present, page_checksum_verification=True)
        return file.read(columns, use_threads=False)
    except FileNotFoundError:
        raise
    except (OSError, KeyError, ValueError, pa.ArrowException):
        raise StoreError(f"{path} is damaged or unreadable: run `ia-blackout-pulse verify`") from None
