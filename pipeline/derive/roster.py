"""The roster, merged from what each source last said."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.model.profiles import Profile
from pipeline.model.records import RosterEntry
from pipeline.model.terms import RosterSource

_FOR_FACTS = (
    RosterSource.OPERATOR,
    RosterSource.SITE_LIST,
    RosterSource.OWNERS,
    RosterSource.LOCAL_NEWS,
    RosterSource.NIEMAN,
)
_FOR_OWNER = (
    RosterSource.OPERATOR,
    RosterSource.OWNERS,
    RosterSource.SITE_LIST,
)  # the owners table corrects the site list's stale tags


@dataclass
class Roster:
    profiles: dict[str, Profile] = field(default_factory=dict)
    listed_by: dict[str, list[str]] = field(default_factory=dict)
    former: dict[str, Profile] = field(default_factory=dict)
    foreign: set[str] = field(default_factory=set)


def last_listed(entries: Iterable[RosterEntry], source: str) -> dict[str, Profile]:
    """One source's last good list."""
    latest = {entry.domain: entry for entry in entries if entry.source == source}
    return {domain: entry.profile for domain, entry in latest.items() if entry.listed}


def _merge(by_source: dict[str, RosterEntry]) -> Profile:
    ranked = [by_source[source] for source in _FOR_FACTS if source in by_source]
    if len(ranked) == 1:
        return ranked[0]

    def first(fact: str) -> Any:
        return next((value for entry in ranked if (value := getattr(entry, fact))), None)

    owned = next((by_source[s] for s in _FOR_OWNER if s in by_source and by_source[s].owner), ranked[0])
    # A place comes whole from one source. The site list's silence on a national outlet is not for a list of
    # local stations on the same domain to fill.
    sources = [
        entry for entry in ranked if entry is ranked[0] or entry.source in (RosterSource.SITE_LIST, RosterSource.OWNERS)
    ]
    placed = ranked[0] if ranked[0].scope else next((entry for entry in sources if entry.state), ranked[0])
    names = {name for entry in ranked for name in (entry.name, *entry.other_names) if name}
    name = next((entry.name for entry in sources if entry.name), None)
    return replace(
        ranked[0].profile,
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
        profile = {source: entry for source, entry in by_source.items() if entry.listed}
        removed = RosterSource.OPERATOR in by_source and RosterSource.OPERATOR not in profile
        if any(not entry.in_us for entry in profile.values()):
            roster.foreign.add(domain)
        if profile and not removed and domain not in roster.foreign:
            roster.profiles[domain] = _merge(profile)
            roster.listed_by[domain] = sorted(profile)
        else:
            roster.former[domain] = _merge(by_source)
    return roster
