"""One outlet per domain, from a source that can list a domain many times."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from pipeline.model.addresses import read_url
from pipeline.model.profiles import Profile
from pipeline.model.terms import Scope

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Entry:
    """One row of a source."""

    profile: Profile
    is_front_page: bool


def is_front_page(address: str) -> bool:
    url = read_url(address)
    # A query counts as a path, since some publishers tell their papers apart by `?id=`.
    return not (url.path or "").strip("/") and not url.query


def one_per_domain(entries: Iterable[Entry]) -> list[Profile]:
    by_domain: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_domain[entry.profile.domain].append(entry)
    return [_combine(by_domain[domain]) for domain in sorted(by_domain)]


def _combine(entries: list[Entry]) -> Profile:
    us_rows = [entry.profile for entry in entries if entry.profile.in_us]
    if not us_rows:
        return Profile(entries[0].profile.domain, entries[0].profile.host, in_us=False)

    front_pages = [entry.profile for entry in entries if entry.profile.in_us and entry.is_front_page]
    deciding = front_pages or us_rows
    # Rows for the same front page are one outlet under several names. Rows for different sections are not.
    name = _first(row.name for row in front_pages) if front_pages else _agreed(row.name for row in us_rows)
    state = _agreed(row.state for row in deciding)
    scope = _agreed(row.scope for row in deciding)
    owner = _agreed(row.owner for row in us_rows if row.owner)
    names = {entry.profile.name for entry in entries}
    return Profile(
        domain=deciding[0].domain,
        host=deciding[0].host,
        name=name,
        other_names=sorted(other for other in names if other and other != name),
        city=_agreed(row.city for row in deciding),
        state=state,
        scope=None if scope == Scope.LOCAL and not state else scope,
        owner=owner,
        owner_source=_first(row.owner_source for row in us_rows) if owner else None,
        # The rows share a robots.txt, so any row's handle leads to copies of it.
        handle=_first(row.handle for row in [*deciding, *us_rows]),
    )


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def _agreed(values: Iterable[Value | None]) -> Value | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
