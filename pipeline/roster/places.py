"""Where outlets are: the bundled facts from 3DLNews2, and our corrections to every source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from pipeline import BUNDLED
from pipeline.model.profiles import Profile
from pipeline.model.terms import Medium, Scope
from pipeline.roster.bundled import read_rows, write_rows

Value = TypeVar("Value")


class Place(NamedTuple):
    """What most of 3DLNews2's rows for one domain say."""

    state: str | None = None
    county_fips: str | None = None
    medium: Medium | None = None


@dataclass(frozen=True)
class Places:
    """By domain. They apply to an outlet whichever source lists it."""

    facts: Mapping[str, Place] = field(default_factory=dict)
    corrections: Mapping[str, Profile] = field(default_factory=dict)  # with only the corrected fields


@cache
def load() -> Places:
    return Places(
        facts={row["domain"]: _place(row) for row in read_rows(BUNDLED / "places.csv")},
        corrections={row["domain"]: _correction(row) for row in read_rows(BUNDLED / "corrections.csv")},
    )


def write(profiles: Iterable[Profile], folder: Path) -> int:
    """Takes a profile for each of 3DLNews2's rows, and returns the number of domains written."""
    by_domain = defaultdict(list)
    for profile in profiles:
        by_domain[profile.domain].append(profile)
    rows = [
        {"domain": domain} | {fact: _majority([getattr(row, fact) for row in same]) for fact in Place._fields}
        for domain, same in sorted(by_domain.items())
    ]
    write_rows(folder / "places.csv", ["domain", *Place._fields], rows)
    return len(rows)


def _majority(values: Sequence[Value]) -> Value | None:
    value, count = Counter(values).most_common(1)[0]
    return value if count * 2 > len(values) else None


def _place(row: dict[str, str]) -> Place:
    return Place(row["state"] or None, row["county_fips"] or None, Medium(row["medium"]) if row["medium"] else None)


def _correction(row: dict[str, str]) -> Profile:
    return Profile(
        domain=row["domain"],
        host=row["domain"],
        city=row["city"] or None,
        state=row["state"] or None,
        county_fips=row["county_fips"] or None,
        scope=Scope(row["scope"]) if row["scope"] else None,
        place_source=row["source"],
    )
