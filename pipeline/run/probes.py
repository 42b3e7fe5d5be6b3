"""The week's check: each outlet's robots.txt on one lane, then its last snapshot on the Archive's."""

import random
import threading
from functools import partial

import pyarrow.compute as pc

from pipeline.archives import cdx
from pipeline.archives.archive import Archive, LaneEnded, TryLater
from pipeline.model import clock
from pipeline.model.errors import SourceError
from pipeline.model.records import Observation, Snapshot
from pipeline.model.tables import Outlet
from pipeline.model.terms import ArchiveAccess, CopySource, RunKind, RunStatus, Stage
from pipeline.net import robots_file
from pipeline.net.pace import Pace
from pipeline.run.context import Context
from pipeline.run.lane import workers_for
from pipeline.run.lists import knock
from pipeline.run.outage import MOST_HELD, Offline
from pipeline.run.recorder import Recorder

MOST_IN_FLIGHT = 24


def _ask_index(archive: Archive, domain: str) -> Snapshot:
    try:
        moment = cdx.last_snapshot(archive, domain)
    except TryLater:
        raise
    except cdx.Withheld as withheld:
        return Snapshot(domain, clock.now(), withheld.access)
    except SourceError as error:
        return Snapshot(domain, clock.now(), None, error=str(error))
    return Snapshot(domain, clock.now(), ArchiveAccess.VISIBLE if moment else ArchiveAccess.NO_CAPTURES, moment)


class Probes:
    def __init__(self, run: Context) -> None:
        self._run = run
        self._pace = Pace(run.settings.robots_pace, run.overseer.halt)
        self._recorder = Recorder(run.store)
        self._turn = threading.Lock()
        self._in_flight: set[str] = set()
        self._probed = set(run.journal.table(Observation, pc.field("source") == CopySource.LIVE)["domain"].to_pylist())
        self._asked = set(run.journal.table(Snapshot)["domain"].to_pylist())

    def check_outlets(self, chosen: list[Outlet]) -> None:
        """Returns once every verdict is in. The Archive's lane may still be at work."""
        run = self._run
        # One owner's outlets share servers, and a lane can end early.
        shuffled = random.sample(chosen, len(chosen))
        left = [outlet for outlet in shuffled if outlet.domain not in self._probed]
        for outlet in shuffled:
            if outlet.domain in self._probed:
                self._queue_snapshot(outlet.domain)
        if not run.ledger.is_open(Stage.ROBOTS):
            return
        lane = run.overseer.lane(workers_for(run.settings.robots_pace, run.settings.timeout, MOST_IN_FLIGHT))
        for outlet in left:
            lane.add(partial(self._probe, outlet))
        run.meter.begin(Stage.ROBOTS, lane, len(chosen) - len(left), run.settings.robots_pace)
        run.overseer.wait(lambda: not lane.left and not (run.watch.held and run.archive_lane.left))
        self._settle_last_silences()
        run.ledger.finish(Stage.ROBOTS, RunStatus.OK)

    def finish_snapshots(self) -> None:
        run = self._run
        if not run.ledger.is_open(Stage.SNAPSHOTS):
            return
        done = len(self._asked) + run.archive_lane.done
        run.meter.begin(Stage.SNAPSHOTS, run.archive_lane, done, run.settings.wayback_pace)
        run.overseer.wait(lambda: not run.archive_lane.left)
        run.watch.require_a_reply()
        run.ledger.count()
        row = run.ledger.rows[Stage.SNAPSHOTS]
        problem = (
            f"no answer for {row.failed:,} of {row.attempted:,}, which keep their last one" if row.failed else None
        )
        failed = run.archive.ended or (row.failed and not row.succeeded)
        run.ledger.finish(Stage.SNAPSHOTS, RunStatus.FAILED if failed else RunStatus.OK, run.archive.ended or problem)

    def _settle_last_silences(self) -> None:
        """No later request of the run can vouch for its last probes, so one more is made."""
        run = self._run
        if 0 < run.watch.held < MOST_HELD and (run.watch.replies or run.ledger.kind == RunKind.WEEKLY):
            run.overseer.call(partial(knock, run.client))
        if run.watch.held:
            raise Offline

    def _wait_for_proof(self) -> None:
        """After ten silent probes no more is sent, and the requests still open decide whether we are offline."""
        while True:
            still_open = bool(self._in_flight or self._run.archive_lane.left)
            if self._run.watch.held < MOST_HELD:
                return
            if not still_open:
                raise Offline
            self._pace.sleep(0.02)

    def _probe(self, outlet: Outlet) -> None:
        run = self._run
        with self._turn:
            self._wait_for_proof()
            started = self._pace.wait()
            self._in_flight.add(outlet.domain)
        at = clock.now()
        reply = robots_file.fetch(run.client, outlet.host)
        observation = self._recorder.keep(outlet.domain, at, CopySource.LIVE, reply, robots_file.failure_reason(reply))
        if reply.status:
            run.journal.add([observation])
        else:
            run.watch.hold(started, observation)
        self._queue_snapshot(outlet.domain)
        self._in_flight.remove(outlet.domain)

    def _queue_snapshot(self, domain: str) -> None:
        if domain not in self._asked and self._run.ledger.is_open(Stage.SNAPSHOTS):
            self._run.archive_lane.add(partial(self._snapshot, domain))

    def _snapshot(self, domain: str) -> None:
        try:
            self._run.journal.add([_ask_index(self._run.archive, domain)])
        except (LaneEnded, TryLater):  # left out of the log, so that a resumed run asks again
            self._run.ledger.unanswered.append(domain)
