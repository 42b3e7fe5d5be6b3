"""A run's last stage: the search of the past, for each outlet in blackout."""

import contextlib
import random
from collections import defaultdict
from collections.abc import Collection
from functools import partial

import pyarrow.compute as pc

from pipeline.archives.archive import LaneEnded
from pipeline.derive.outlets import Backlog
from pipeline.model import clock
from pipeline.model.clock import FIRST_DAY
from pipeline.model.records import Observation, Question
from pipeline.model.tables import HIDING, Outlet
from pipeline.model.terms import ArchiveAccess, CopySource, RunKind, RunStatus, Stage, Topic
from pipeline.run.context import Context
from pipeline.run.history import StartSearch, ask_capture_days
from pipeline.run.witness import Copies
from pipeline.store import log
from pipeline.store.folder import Store

_REQUESTS_A_SEARCH = 20  # only for the first estimate of the time left


def _logged_copies(store: Store, domains: Collection[str]) -> dict[str, list[Observation]]:
    copies = defaultdict(list)
    if domains:
        where = (pc.field("source") != CopySource.LIVE) & pc.field("domain").isin(list(domains))
        for observation in log.read_records(store, Observation, where=where):
            copies[observation.domain].append(observation)
    return copies


class Past:
    def __init__(self, run: Context, backlog: Backlog) -> None:
        self._run, self._backlog = run, backlog
        self._starts = {
            d: gaps for d, by in backlog.datings.items() if (gaps := {t: x.gap for t, x in by.items() if not x.answer})
        }
        self._logged = _logged_copies(run.store, self._starts)
        counted = (pc.field("topic") == Topic.CAPTURE_DAYS) & pc.field("error").is_null()
        self._counted = set(run.journal.table(Question, counted)["domain"].to_pylist())

    def search(self, outlets: list[Outlet]) -> None:
        run = self._run
        undated = [outlet for outlet in outlets if outlet.domain in self._starts]
        uncounted = [outlet for outlet in outlets if self._wants_captures(outlet)]
        requests = len(undated) * _REQUESTS_A_SEARCH + len(uncounted)
        jobs = [partial(self._date, outlet) for outlet in undated] + [partial(self._count, o) for o in uncounted]
        run.meter.begin(Stage.DATING, run.archive_lane, 0, run.settings.wayback_pace * requests / max(len(jobs), 1))
        # Shuffled, so that neither the same outlets nor the same kind of question always comes after the lane's end.
        for job in random.sample(jobs, len(jobs)):
            run.archive_lane.add(job)
        run.overseer.wait(lambda: not run.archive_lane.left or self._new_week_began())
        self._finish(had_work=bool(jobs))

    def _wants_captures(self, outlet: Outlet) -> bool:
        withheld = outlet.archive_access in (*HIDING, ArchiveAccess.RESTRICTED)
        return bool(outlet.blackout) and not withheld and outlet.domain not in self._counted

    def _new_week_began(self) -> bool:
        return self._run.ledger.kind == RunKind.WEEKLY and clock.week_start(clock.now()) > self._run.ledger.started_at

    def _date(self, outlet: Outlet) -> None:
        run = self._run
        copies = Copies(run.store, run.journal, outlet.domain, self._logged.pop(outlet.domain, []))
        search = StartSearch(run.archive, copies, outlet.handle)
        with contextlib.suppress(LaneEnded):
            for target, own in self._starts[outlet.domain].items():
                run.journal.add([search.run(target, own)])

    def _count(self, outlet: Outlet) -> None:
        since = self._backlog.captures_known_until.get(outlet.domain, FIRST_DAY)
        with contextlib.suppress(LaneEnded):
            self._run.journal.add(ask_capture_days(self._run.archive, outlet.domain, since))

    def _finish(self, had_work: bool) -> None:
        run = self._run
        run.watch.require_a_reply()
        run.ledger.count()
        row = run.ledger.rows[Stage.DATING]
        if run.archive_lane.left:
            status, problem = RunStatus.INTERRUPTED, "it gave way to the new week's run"
        elif run.archive.ended and had_work:
            status, problem = RunStatus.FAILED, run.archive.ended
        elif row.failed:
            first = run.journal.table(Question, pc.field("error").is_valid())["error"][0].as_py()
            status, problem = (
                RunStatus.OK if row.succeeded else RunStatus.FAILED,
                f"{row.failed:,} did not finish, such as: {first}",
            )
        else:
            status, problem = RunStatus.OK, None
        run.ledger.finish(Stage.DATING, status, problem and f"{problem}; the next run goes on with it")
