"""A weekly run's first stage: ask each roster source for its list."""

import contextlib
from functools import partial

from pipeline.model.errors import SourceError
from pipeline.model.profiles import MAX_LIST_BYTES, Profile
from pipeline.model.terms import RosterSource, RunStatus
from pipeline.net.client import Client, Reply
from pipeline.roster import site_list
from pipeline.roster.sources import SOURCES, Download, bundled_lists, downloads
from pipeline.run.context import Context
from pipeline.store.folder import Store
from pipeline.upkeep import roster_edits


def remote_sources(chosen: tuple[str, ...]) -> list[RosterSource]:
    return list(downloads(chosen))


def _apply_choice(store: Store, chosen: tuple[str, ...]) -> None:
    """Takes up this version's lists that are only bundled, and drops the lists of sources that are turned off."""
    lists: dict[RosterSource, list[Profile]] = {source: [] for source in SOURCES if source not in chosen}
    del lists[RosterSource.OPERATOR]
    lists |= bundled_lists(set(chosen) - downloads(chosen).keys())
    for source, profiles in lists.items():
        with contextlib.suppress(SourceError):  # a full roster takes no more outlets, and is still to be checked
            roster_edits.set_list(store, source, profiles)


def _parse(download: Download, body: bytes) -> list[Profile]:
    try:
        return download.parse(body)
    except SourceError:
        raise
    except Exception as error:  # the same page would come back every hour, and cost the week
        raise SourceError(f"could not be read (an unexpected {type(error).__name__})") from error


def _take_list(store: Store, source: RosterSource, download: Download, reply: Reply) -> int:
    """The number of US outlets listed. On a SourceError the last good list stays."""
    if not reply.ok:
        raise SourceError(f"could not be fetched ({reply.problem})")
    profiles = _parse(download, reply.body)
    roster_edits.accept_list(store, source, profiles)
    return sum(profile.in_us for profile in profiles)


def update_lists(run: Context, silent: list[str]) -> None:
    """Adds to `silent` the sources that gave no reply at all, which may be our own outage."""
    _apply_choice(run.store, run.settings.roster_sources)
    for source, download in downloads(run.settings.roster_sources).items():
        if not run.ledger.is_open(source):
            continue
        reply = run.overseer.call(partial(run.client.get, download.url, MAX_LIST_BYTES))
        if reply.status is None:
            silent.append(source)
        try:
            count = _take_list(run.store, source, download, reply)
        except SourceError as error:
            run.ledger.finish(source, RunStatus.FAILED, f"{error}; the last good list stays")
        else:
            run.ledger.note(source, attempted=count, succeeded=count)
            run.ledger.finish(source, RunStatus.OK)


def knock(client: Client) -> None:
    """One request whose only purpose is to learn whether we are online."""
    client.get(site_list.URL, limit=0)
