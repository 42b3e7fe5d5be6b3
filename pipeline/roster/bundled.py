"""The roster that ships with the code, so that a first start has outlets before any request."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pipeline import BUNDLED
from pipeline.model.errors import StoreError
from pipeline.model.profiles import SITE_LIST_TAG, Profile
from pipeline.model.terms import Scope

_COLUMNS = ("domain", "host", "name", "other_names", "city", "state", "scope", "owner", "handle")


def load(folder: Path = BUNDLED) -> list[Profile]:
    """What `site_list.parse` gave when the files were written, except that a non-US site's host is its domain."""
    outlets = [_profile(row) for row in read_rows(folder / "roster.csv")]
    abroad = [Profile(row["domain"], row["domain"], in_us=False) for row in read_rows(folder / "non_us.csv")]
    return sorted([*outlets, *abroad], key=lambda profile: profile.domain)


def write(profiles: Iterable[Profile], folder: Path) -> None:
    ordered = sorted(profiles, key=lambda profile: profile.domain)
    write_rows(folder / "roster.csv", _COLUMNS, [_row(profile) for profile in ordered if profile.in_us])
    write_rows(folder / "non_us.csv", ["domain"], [_row(profile) for profile in ordered if not profile.in_us])


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
    except OSError as error:
        raise StoreError(f"cannot write the roster to {path.parent}: {error.strerror}") from None


def _profile(row: dict[str, str]) -> Profile:
    return Profile(
        domain=row["domain"],
        host=row["host"],
        name=row["name"] or None,
        other_names=json.loads(row["other_names"] or "[]"),
        city=row["city"] or None,
        state=row["state"] or None,
        scope=Scope(row["scope"]) if row["scope"] else None,
        owner=row["owner"] or None,
        owner_source=SITE_LIST_TAG if row["owner"] else None,
        handle=row["handle"] or None,
    )


def _row(profile: Profile) -> dict[str, object]:
    # JSON, because a name may hold any separator.
    other_names = json.dumps(profile.other_names, ensure_ascii=False) if profile.other_names else ""
    return asdict(profile) | {"other_names": other_names}
