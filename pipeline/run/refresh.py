"""One run from start to finish: roster, probes and snapshots, then the search of the past."""

import contextlib
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass

from pipeline.model.errors import PulseError, StoreError
from pipeline.model.progress import Progress
from pipeline.model.records import Run
from pipeline.model.settings import Settings
from pipeline.model.tables import Outlet, Tables
from pipeline.model.terms import RunKind, RunStatus, Stage
from pipeline.net.client import Client
from pipeline.net.pace import Stopped
from pipeline.run import lists
from pipeline.run.choice import chosen_domains
from pipeline.run.context import Context
from pipeline.run.ledger import Ledger
from pipeline.run.outage import Offline
from pipeline.run.past import Past
from pipeline.run.probes import Probes
from pipeline.store.folder import Store
from pipeline.upkeep import roster_edits


@dataclass(frozen=True)
class Outcome:
    status: str  # ok, offline or interrupted. A run that fails raises.
    rows: list[Run]
    outlets: list[Outlet]  # those it covered, as it left them. Empty if it was stopped before it could tell.


def _covered(tables: Tables, only: set[str]) -> list[Outlet]:
    return [outlet for outlet in tables.outlets if not only or outlet.domain in only]


def _work(run: Context, only: set[str], silent_sources: list[str]) -> None:
    if not only:
        lists.update_lists(run, silent_sources)
    probes = Probes(run)
    probes.check_outlets(_covered(run.overseer.publish()[0], only))
    if run.archive_lane.left:
        run.overseer.publish()  # the verdicts do not wait for the Archive
    probes.finish_snapshots()
    if run.ledger.is_open(Stage.DATING):
        tables, backlog = run.overseer.publish()
        Past(run, backlog).search(_covered(tables, only))


def _attempt(run: Context, only: set[str]) -> tuple[str, str | None]:
    silent_sources: list[str] = []
    run.meter.start()
    try:
        _work(run, only, silent_sources)
    except Offline as offline:
        for source in silent_sources:
            run.ledger.note(source, resumable=True)
        return RunStatus.OFFLINE, str(offline)
    except Stopped:
        return RunStatus.INTERRUPTED, "told to stop"
    finally:
        run.close()
    return RunStatus.OK, None


def _carry_out(run: Context, only: set[str]) -> Outcome:
    try:
        status, problem = _attempt(run, only)
    except Exception as error:
        with contextlib.suppress(PulseError):  # a full disk cannot take the note either
            why = error.public if isinstance(error, PulseError) else f"an unexpected {type(error).__name__}"
            run.ledger.end_unfinished(status=RunStatus.FAILED, error_msg=why, resumable=not only)
            run.overseer.publish()
        raise
    run.ledger.end_unfinished(status=status, error_msg=problem, resumable=not only)
    # A stop must be quick. What it leaves unpublished is in the log, and the next start publishes it.
    has_time = status != RunStatus.INTERRUPTED or run.overseer.publishes_quickly
    return Outcome(
        status, list(run.ledger.rows.values()), _covered(run.overseer.publish()[0], only) if has_time else []
    )


def refresh(
    store: Store,
    settings: Settings,
    only: Collection[str] = (),
    stop: threading.Event | None = None,
    listener: Callable[[Progress], None] = lambda _: None,
) -> Outcome:
    """The weekly run, resumed if it is unfinished. With `only`, a run of its own for those domains or hashes."""
    if store.fictional:
        raise StoreError(f"{store.path} holds the demo's fictional outlets, which are never checked")
    client = Client(settings)
    domains = chosen_domains(store, settings.roster_sources, only) if only else set()
    with store.run_lock():
        with store.writing():
            store.remove_scraps()
        roster_edits.seed(store, settings.roster_sources)
        sources = [] if only else lists.remote_sources(settings.roster_sources)
        ledger = Ledger.open(
            store, RunKind.ONLY if only else RunKind.WEEKLY, [*sources, Stage.ROBOTS, Stage.SNAPSHOTS, Stage.DATING]
        )
        return _carry_out(Context(store, settings, client, ledger, stop or threading.Event(), listener), domains)
