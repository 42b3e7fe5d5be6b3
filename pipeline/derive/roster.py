"""The roster, merged from what each source last said, the bundled places and the operator's corrections."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pipeline.model import counties
from pipeline.model.profiles import CORRECTION, LOCAL_NEWS_TAG, MODEL_LABELLED, PLACE_FIELDS, Profile
from pipeline.model.records import RosterEntry
from pipeline.model.terms import RosterSource, Scope
from pipeline.roster.places import Place, Places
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
    best, rest = ranked[0], ranked[1:]
    knowing = [entry for entry in ranked if SOURCES[RosterSource(entry.source)].knows_owners]
    owned = next((entry for entry in knowing + ranked if entry.owner), best)
    trusted = [best, *(entry for entry in rest if SOURCES[RosterSource(entry.source)].fills_gaps)]
    # A place comes whole from one source, so that no city is put in another source's state.
    placed = max(trusted, key=lambda entry: 2 if entry.scope or entry.state else bool(entry.city))
    names = {name for entry in ranked for name in (entry.name, *entry.other_names) if name}
    name = next((entry.name for entry in trusted if entry.name), None)
    return Profile(
        domain=best.domain,
        host=best.host,
        name=name,
        other_names=sorted(names - {name}),
        city=placed.city,
        state=placed.state,
        scope=placed.scope,
        owner=owned.owner,
        owner_source=owned.owner_source,
        handle=next((entry.handle for entry in ranked if entry.handle), None),
        in_us=best.in_us,
        county_fips=placed.county_fips,
        county=placed.county,
        medium=best.medium,
        place_source=placed.place_source or SOURCES[RosterSource(placed.source)].place_source,
    )


def _with_place(profile: Profile, corrections: list[Profile], facts: Place) -> Profile:
    """Each correction outranks what came before it, and the bundled facts fill what is still unknown."""
    place, said_by = {}, {}
    for layer in (profile, *corrections):
        for name in PLACE_FIELDS:
            if value := getattr(layer, name):
                place[name], said_by[name] = value, layer.place_source
    for name, value in (("state", facts.state), ("county_fips", facts.county_fips)):
        if value and name not in place:
            place[name], said_by[name] = value, LOCAL_NEWS_TAG
    state, fips = place.get("state"), place.get("county_fips")
    scope = place.get("scope", Scope.LOCAL if state != profile.state else None)  # as a source does with a state
    if fips and (scope == Scope.NATIONAL or counties.state_of(fips) != state):
        fips = said_by["county_fips"] = None
    # One doubtful part makes the whole place doubtful, so a model's word is always the one that is named.
    credits = list(filter(None, map(said_by.get, PLACE_FIELDS)))
    named_first = [source for source in (MODEL_LABELLED, RosterSource.OPERATOR) if source in credits]
    own_county = profile.county if fips == profile.county_fips else None
    return replace(
        profile,
        city=place.get("city"),
        state=state,
        scope=scope,
        county_fips=fips,
        county=(own_county or counties.names().get(fips)) if fips else None,
        medium=profile.medium or facts.medium,
        place_source=next(iter(named_first + credits), None),
    )


def _with_correction(profile: Profile, correction: Profile) -> Profile:
    """The operator's word on all but the place. A name that it replaces stays searchable."""
    name, owned = correction.name or profile.name, correction if correction.owner else profile
    return replace(
        profile,
        name=name,
        other_names=sorted(other for other in {profile.name, *profile.other_names} - {name} if other),
        owner=owned.owner,
        owner_source=owned.owner_source,
        medium=correction.medium or profile.medium,
    )


def _describe(by_source: dict[str, RosterEntry], correction: RosterEntry | None, places: Places) -> Profile:
    profile = _merge(by_source)
    operators = [entry for entry in (by_source.get(RosterSource.OPERATOR), correction) if entry]
    corrections = [places.corrections[profile.domain]] if profile.domain in places.corrections else []
    corrections += [replace(entry, place_source=RosterSource.OPERATOR) for entry in operators]
    profile = _with_place(profile, corrections, places.facts.get(profile.domain, Place()))
    return _with_correction(profile, correction) if correction else profile


def merge_roster(entries: Iterable[RosterEntry], places: Places | None = None) -> Roster:
    """Who is on the roster does not depend on `places`."""
    latest: dict[str, dict[str, RosterEntry]] = defaultdict(dict)
    corrections: dict[str, RosterEntry] = {}
    removed: set[str] = set()
    for entry in entries:
        if entry.source == CORRECTION:
            corrections[entry.domain] = entry
        elif entry.source == RosterSource.OPERATOR and not entry.listed:
            removed.add(entry.domain)
        else:
            latest[entry.domain][entry.source] = entry
            if entry.source == RosterSource.OPERATOR:
                removed.discard(entry.domain)
    roster, places = Roster(), places or Places()
    for domain, by_source in sorted(latest.items()):
        listed = {source: entry for source, entry in by_source.items() if entry.listed}
        if any(not entry.in_us for entry in listed.values()):
            roster.foreign.add(domain)
        if listed and domain not in removed and domain not in roster.foreign:
            roster.profiles[domain] = _describe(listed, corrections.get(domain), places)
            roster.listed_by[domain] = sorted(listed)
        else:
            roster.former[domain] = _describe(by_source, corrections.get(domain), places)
    return roster
