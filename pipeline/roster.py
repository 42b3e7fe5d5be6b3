"""Changes to the roster: from its sources, and by the operator's hand."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from pipeline import clock
from pipeline.derive.roster import last_listed, merge_roster
from pipeline.errors import InputError, SourceError
from pipeline.listings import MAX_OUTLETS, OPERATOR, OWNERS, SITE_LIST, Listing
from pipeline.rebuild import publish
from pipeline.records import RosterEntry
from pipeline.sources import bundled, owners
from pipeline.sources.operator_file import Row
from pipeline.store import log
from pipeline.store.folder import Store


def _save(store: Store, entries: list[RosterEntry]) -> None:
    if entries:
        # Numbered, not named by time: edits must stay in order even if two share a millisecond.
        number = max((int(path.stem) for path in log.log_files(store, RosterEntry)), default=0) + 1
        log.write_records(store, RosterEntry, f"{number:09}", entries)


def _differences(entries: list[RosterEntry], source: str, listings: Iterable[Listing]) -> list[RosterEntry]:
    old, new, at = last_listed(entries, source), {listing.domain: listing for listing in listings}, clock.now()
    changed = [RosterEntry.of(listing, source, at) for domain, listing in new.items() if old.get(domain) != listing]
    return changed + [RosterEntry.of(old[domain], source, at, listed=False) for domain in sorted(old.keys() - new)]


def _is_too_long(entries: list[RosterEntry]) -> bool:
    return len(merge_roster(entries).listings) > MAX_OUTLETS


def set_list(store: Store, source: str, listings: list[Listing]) -> None:
    """Makes `listings` the source's last good list. Only the differences are logged."""
    with store.writing():
        entries = log.read_records(store, RosterEntry)
        differences = _differences(entries, source, listings)
        if differences and _is_too_long(entries + differences):
            raise SourceError(f"it would take the roster past {MAX_OUTLETS:,} outlets")
        _save(store, differences)


def accept_list(store: Store, source: str, listings: list[Listing]) -> None:
    """A list that shrank by over half is more likely cut short than true."""
    last = last_listed(log.read_records(store, RosterEntry), source)
    had, has = (sum(listing.in_us for listing in group) for group in (last.values(), listings))
    if has * 2 < had:
        raise SourceError(f"it lists {has:,} outlets, under half of the last good list's {had:,}")
    set_list(store, source, listings)


def _bundled_lists(sources: Collection[str]) -> dict[str, list[Listing]]:
    return {source: load() for source, load in ((SITE_LIST, bundled.load), (OWNERS, owners.load)) if source in sources}


def bundled_domains(sources: Collection[str]) -> set[str]:
    return {listing.domain for listings in _bundled_lists(sources).values() for listing in listings if listing.in_us}


def seed(store: Store, sources: Collection[str]) -> None:
    """Gives a new store the bundled lists, so that it has outlets before any request."""
    store.create()
    with store.writing():
        if not log.log_files(store, RosterEntry):
            lists = _bundled_lists(sources)
            _save(store, [entry for source in lists for entry in _differences([], source, lists[source])])


@dataclass
class Report:
    added: list[Row] = field(default_factory=list)
    known: list[Row] = field(default_factory=list)
    refused: list[tuple[Row, str]] = field(default_factory=list)


def add_outlets(store: Store, rows: list[Row]) -> Report:
    report, at = Report(), clock.now()
    with store.writing():
        roster = merge_roster(log.read_records(store, RosterEntry))
        new: dict[str, RosterEntry] = {}
        for row in rows:
            if row.listing is None:
                report.refused.append((row, row.problem or "unreadable"))
            elif row.listing.domain in roster.foreign:
                report.refused.append((row, "the site list puts it outside the US"))
            elif row.listing.domain in roster.listings or row.listing.domain in new:
                report.known.append(row)
            else:
                new[row.listing.domain] = RosterEntry.of(row.listing, OPERATOR, at)
                report.added.append(row)
        if len(roster.listings) + len(new) > MAX_OUTLETS:
            raise InputError(f"that would take the roster past {MAX_OUTLETS:,} outlets, so nothing was added")
        _save(store, list(new.values()))
    publish(store)
    return report


def remove_outlet(store: Store, domain: str) -> None:
    """It stays off whatever the sources list, until the operator adds it again. Its history is kept."""
    with store.writing():
        listing = merge_roster(log.read_records(store, RosterEntry)).listings.get(domain)
        if listing is None:
            raise InputError(f"{domain} is not on the roster")
        _save(store, [RosterEntry.of(listing, OPERATOR, clock.now(), listed=False)])
    publish(store)
