"""Each robots.txt, kept once under its SHA-256."""

import hashlib
import re
from pathlib import Path

from pipeline.store.folder import Store

SHA256 = re.compile(r"[0-9a-f]{64}")


def body_path(store: Store, sha256: str) -> Path:
    return store.path / "bodies" / sha256[:2] / sha256


def read_body(store: Store, sha256: str) -> bytes | None:
    """None if it is missing or damaged. Bytes that do not match their hash are never evidence."""
    if not SHA256.fullmatch(sha256):
        return None
    try:
        body = body_path(store, sha256).read_bytes()
    except OSError:
        return None
    return body if hashlib.sha256(body).hexdigest() == sha256 else None


def save_body(store: Store, body: bytes) -> str:
    """Also mends a damaged copy of the same bytes."""
    sha256 = hashlib.sha256(body).hexdigest()
    if read_body(store, sha256) is None:
        store.write(body_path(store, sha256), body)
    return sha256


def stored_hashes(store: Store) -> set[str]:
    return {path.name for path in (store.path / "bodies").glob("*/*") if SHA256.fullmatch(path.name)}
