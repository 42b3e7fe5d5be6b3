"""Changes to the roster: from its sources, and by the operator's hand."""

from collections.abc import Collection, Iterable

from pipeline.derive.roster import last_listed, merge_roster
from pipeline.model import clock
from pipeline.model.errors import InputError, SourceError
from pipeline.model.profiles import MAX_OUTLETS, Profile
from pipeline.model.records import RosterEntry
from pipeline.model.terms import RosterSource
from pipeline.roster.operator_file import Row
from pipeline.roster.sources import bundled_lists
from pipeline.store import log
from pipeline.store.folder import Store
from pipeline.upkeep.additions import Additions, Report
from pipeline.upkeep.publishing import publish


def _save(store: Store, entries: list[RosterEntry]) -> None:
    if entries:
        # Numbered, not named by time: edits must stay in order even if two share a millisecond.
        number = max((int(path.stem) for path in log.log_files(store, RosterEntry)), default=0) + 1
        log.write_records(store, RosterEntry, f"{number:09}", entries)


def _differences(entries: list[RosterEntry], source: str, profiles: Iterable[Profile]) -> list[RosterEntry]:
    old, new, at = last_listed(entries, source), {profile.domain: profile for profile in profiles}, clock.now()
    changed = [RosterEntry.of(profile, source, at) for domain, profile in new.items() if old.get(domain) != profile]
    return changed + [RosterEntry.of(old[domain], source, at, listed=False) for domain in sorted(old.keys() - new)]


def _is_too_long(entries: list[RosterEntry]) -> bool:
    return len(merge_roster(entries).profiles) > MAX_OUTLETS


def set_list(store: Store, source: str, profiles: list[Profile]) -> None:
    """Makes `profiles` the source's last good list. Only the differences are logged."""
    with store.writing():
        entries = log.read_records(store, RosterEntry)
        differences = _differences(entries, source, profiles)
        if differences and _is_too_long(entries + differences):
            raise SourceError(f"it would take the roster past {MAX_OUTLETS:,} outlets")
        _save(store, differences)


def accept_list(store: Store, source: str, profiles: list[Profile]) -> None:
    """A list that shrank by over half is more likely cut short than true."""
    last = last_listed(log.read_records(store, RosterEntry), source)
    had, has = (sum(profile.in_us for profile in group) for group in (last.values(), profiles))
    if has * 2 < had:
        raise SourceError(f"it lists {has:,} outlets, under half of the last good list's {had:,}")
    set_list(store, source, profiles)


def bundled_domains(sources: Collection[str]) -> set[str]:
    return {profile.domain for profiles in bundled_lists(sources).values() for profile in profiles if profile.in_us}


def seed(store: Store, sources: Collection[str]) -> None:
    """Gives a new store the bundled lists, so that it has outlets before any request."""
    store.create()
    with store.writing():
        if not log.log_files(store, RosterEntry):
            lists = bundled_lists(sources)
            _save(store, [entry for source in lists for entry in _differences([], source, lists[source])])


def add_outlets(store: Store, rows: list[Row], update: bool = False) -> Report:
    """With `update`, a filled cell also corrects an outlet that is on the roster."""
    with store.writing():
        additions = Additions(log.read_records(store, RosterEntry), update)
        for row in rows:
            additions.take(row)
        _save(store, additions.entries)
    publish(store)
    return additions.report


def remove_outlet(store: Store, domain: str) -> None:
    """It stays off whatever the sources list, until the operator adds it again. Its history is kept."""
    with store.writing():
        profile = merge_roster(log.read_records(store, RosterEntry)).profiles.get(domain)
        if profile is None:
            raise InputError(f"{domain} is not on the roster")
        _save(store, [RosterEntry.of(profile, RosterSource.OPERATOR, clock.now(), listed=False)])
    publish(store)
