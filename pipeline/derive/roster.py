"""The roster, merged from what each source last said."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pipeline.model.profiles import Profile
from pipeline.model.records import RosterEntry
from pipeline.model.terms import RosterSource
from pipeline.roster.sources import SOURCES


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
    ranked = [by_source[name] for name in SOURCES if name in by_source]
    if len(ranked) == 1:
        return ranked[0]
    best, rest = ranked[0], ranked[1:]
    knowing = [entry for entry in ranked if SOURCES[RosterSource(entry.source)].knows_owners]
    owned = next((entry for entry in knowing + ranked if entry.owner), best)
    trusted = [best, *(entry for entry in rest if SOURCES[RosterSource(entry.source)].fills_gaps)]
    # A place comes whole from one source, so that no city is put in another source's state.
    placed = best if best.scope else next((entry for entry in trusted if entry.state), best)
    names = {name for entry in ranked for name in (entry.name, *entry.other_names) if name}
    name = next((entry.name for entry in trusted if entry.name), None)
    return replace(
        best.profile,
        name=name,
        other_names=sorted(names - {name}),
        city=placed.city,
        state=placed.state,
        scope=placed.scope,
        owner=owned.owner,
        owner_source=owned.owner_source,
        handle=next((entry.handle for entry in ranked if entry.handle), None),
    )


def merge_roster(entries: Iterable[RosterEntry]) -> Roster:
    latest: dict[str, dict[str, RosterEntry]] = {}
    for entry in entries:
        latest.setdefault(entry.domain, {})[entry.source] = entry
    roster = Roster()
    for domain, by_source in sorted(latest.items()):
        listed = {source: entry for source, entry in by_source.items() if entry.listed}
        removed = RosterSource.OPERATOR in by_source and RosterSource.OPERATOR not in listed
        if any(not entry.in_us for entry in listed.values()):
            roster.foreign.add(domain)
        if listed and not removed and domain not in roster.foreign:
            roster.profiles[domain] = _merge(listed)
            roster.listed_by[domain] = sorted(listed)
        else:
            roster.former[domain] = _merge(by_source)
    return roster
