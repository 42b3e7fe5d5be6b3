"""The roster that ships with the code, so that a first start has outlets before any request."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from pipeline import BUNDLED
from pipeline.errors import StoreError
from pipeline.listings import SITE_LIST_TAG, Listing

_COLUMNS = ("domain", "host", "name", "other_names", "city", "state", "scope", "owner", "handle")


def load(folder: Path = BUNDLED) -> list[Listing]:
    """What `site_list.parse` gave when the files were written, except that a non-US site's host is its domain."""
    outlets = [_listing(row) for row in read_rows(folder / "roster.csv")]
    abroad = [Listing(row["domain"], row["domain"], in_us=False) for row in read_rows(folder / "non_us.csv")]
    return sorted([*outlets, *abroad], key=lambda listing: listing.domain)


def write(listings: Iterable[Listing], folder: Path) -> None:
    ordered = sorted(listings, key=lambda listing: listing.domain)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _write_rows(folder / "roster.csv", _COLUMNS, [listing for listing in ordered if listing.in_us])
        _write_rows(folder / "non_us.csv", ["domain"], [listing for listing in ordered if not listing.in_us])
    except OSError as error:
        raise StoreError(f"cannot write the roster to {folder}: {error.strerror}") from None


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _listing(row: dict[str, str]) -> Listing:
    return Listing(
        domain=row["domain"],
        host=row["host"],
        name=row["name"] or None,
        other_names=json.loads(row["other_names"] or "[]"),
        city=row["city"] or None,
        state=row["state"] or None,
        scope=row["scope"] or None,
        owner=row["owner"] or None,
        owner_source=SITE_LIST_TAG if row["owner"] else None,
        handle=row["handle"] or None,
    )


def _write_rows(path: Path, columns: Sequence[str], listings: list[Listing]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for listing in listings:
            # JSON, because a name may hold any separator.
            other_names = json.dumps(listing.other_names, ensure_ascii=False) if listing.other_names else ""
            writer.writerow(asdict(listing) | {"other_names": other_names})
