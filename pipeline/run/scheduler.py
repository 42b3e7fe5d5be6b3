"""The server's background thread: a run each Sunday at 04:00 UTC, another try each hour while one is due, and
catching up while the Archive has questions open."""

import gc
import logging
import threading
from datetime import UTC, datetime

import schedule

from pipeline.derive.weeks import is_due, next_catch_up
from pipeline.model import clock
from pipeline.model.errors import PulseError
from pipeline.model.memory import release_memory
from pipeline.model.settings import Settings
from pipeline.run.refresh import refresh
from pipeline.run.report import announcement, summary
from pipeline.run.run_rows import awaits_publishing
from pipeline.store import log, published
from pipeline.store.folder import Store
from pipeline.upkeep.publishing import publish

logger = logging.getLogger(__name__)
_RETRY = "retry"
_PATIENCE = 3  # seconds. The store survives a kill, so a slow stop is not waited for.


class Scheduler(threading.Thread):
    def __init__(self, store: Store, settings: Settings) -> None:
        super().__init__(name="scheduler", daemon=True)
        self._store, self._settings = store, settings
        self._stopping = threading.Event()
        self._alarm = threading.Event()
        self._alarm.set()  # a run may be overdue already
        self._jobs = schedule.Scheduler()
        self._jobs.every().sunday.at(f"{clock.RUN_HOUR:02}:00", "UTC").do(self._alarm.set)
        self.retry_at: datetime | None = None  # None until the first attempt has ended, and during each

    def run(self) -> None:
        self.tick()
        while not self._stopping.wait(1):
            self.tick()

    def tick(self) -> None:
        self._jobs.run_pending()
        if self.retry_at and self.retry_at - clock.now() > clock.CLOCK_SLACK:  # the clock has been set back since
            self._jobs.run_all()
        if self._alarm.is_set():
            self._alarm.clear()
            self.retry_at = None
            self._attempt()
            gc.collect()  # in an idle week, nothing else would collect a run's garbage
            release_memory()
            self._jobs.clear(_RETRY)  # an hour from the end of this attempt, however long it took
            retry = self._jobs.every().hour.do(self._alarm.set).tag(_RETRY)
            self.retry_at = retry.next_run and retry.next_run.astimezone(UTC)

    def _attempt(self) -> None:
        try:
            runs = log.read_runs(self._store)
            if is_due(runs, clock.now()) or awaits_publishing(self._store):
                logger.info(announcement(self._store, self._settings))
                logger.info(summary(refresh(self._store, self._settings, stop=self._stopping)))
            elif (catch_up_at := next_catch_up(runs)) and catch_up_at <= clock.now():
                logger.info(summary(refresh(self._store, self._settings, stop=self._stopping, catching_up=True)))
            elif published.read_runs(self._store) != runs:  # left by a kill, or published while the clock was behind
                publish(self._store)
        except PulseError as error:
            logger.error("The run did not finish: %s. The next try is in an hour.", error)
        except Exception:
            logger.exception("The run did not finish. The next try is in an hour.")

    def stop(self) -> None:
        self._stopping.set()
        self.join(_PATIENCE)
