"""The roster, merged from what each source last said."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.listings import LOCAL_NEWS, NIEMAN, OPERATOR, OWNERS, SITE_LIST, Listing
from pipeline.records import RosterEntry

_FOR_FACTS = (OPERATOR, SITE_LIST, OWNERS, LOCAL_NEWS, NIEMAN)
_FOR_OWNER = (OPERATOR, OWNERS, SITE_LIST)  # the owners table corrects the site list's stale tags


@dataclass
class Roster:
    listings: dict[str, Listing] = field(default_factory=dict)
    listed_by: dict[str, list[str]] = field(default_factory=dict)
    former: dict[str, Listing] = field(default_factory=dict)
    foreign: set[str] = field(default_factory=set)


def last_listed(entries: Iterable[RosterEntry], source: str) -> dict[str, Listing]:
    """One source's last good list."""
    latest = {entry.domain: entry for entry in entries if entry.source == source}
    return {domain: entry.listing for domain, entry in latest.items() if entry.listed}


def _merge(by_source: dict[str, RosterEntry]) -> Listing:
    ranked = [by_source[source] for source in _FOR_FACTS if source in by_source]
    if len(ranked) == 1:
        return ranked[0]

    def first(fact: str) -> Any:
        return next((value for entry in ranked if (value := getattr(entry, fact))), None)

    owned = next((by_source[s] for s in _FOR_OWNER if s in by_source and by_source[s].owner), ranked[0])
    # A place comes whole from one source. The site list's silence on a national outlet is not for a list of
    # local stations on the same domain to fill.
    sources = [entry for entry in ranked if entry is ranked[0] or entry.source in (SITE_LIST, OWNERS)]
    placed = ranked[0] if ranked[0].scope else next((entry for entry in sources if entry.state), ranked[0])
    names = {name for entry in ranked for name in (entry.name, *entry.other_names) if name}
    name = next((entry.name for entry in sources if entry.name), None)
    return replace(
        ranked[0].listing,
        name=name,
        other_names=sorted(names - {name}),
        city=placed.city,
        state=placed.state,
        scope=placed.scope,
        owner=owned.owner,
        owner_source=owned.owner_source,
        handle=first("handle"),
    )


def merge_roster(entries: Iterable[RosterEntry]) -> Roster:
    latest: dict[str, dict[str, RosterEntry]] = {}
    for entry in entries:
        latest.setdefault(entry.domain, {})[entry.source] = entry
    roster = Roster()
    for domain, by_source in sorted(latest.items()):
        listing = {source: entry for source, entry in by_source.items() if entry.listed}
        removed = OPERATOR in by_source and OPERATOR not in listing
        if any(not entry.in_us for entry in listing.values()):
            roster.foreign.add(domain)
        if listing and not removed and domain not in roster.foreign:
            roster.listings[domain] = _merge(listing)
            roster.listed_by[domain] = sorted(listing)
        else:
            roster.former[domain] = _merge(by_source)
    return roster
