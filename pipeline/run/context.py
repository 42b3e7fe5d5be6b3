"""What the stages of one run share."""

import threading
from collections.abc import Callable

from pipeline.archives.archive import Archive
from pipeline.model.progress import Progress
from pipeline.model.settings import Settings
from pipeline.net.client import Client
from pipeline.net.pace import Pace
from pipeline.run.lane import workers_for
from pipeline.run.ledger import Ledger
from pipeline.run.meter import Meter
from pipeline.run.outage import OutageWatch
from pipeline.run.overseer import Overseer
from pipeline.store.folder import Store

_MOST_AT_THE_ARCHIVE = 8


class Context:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        client: Client,
        ledger: Ledger,
        stop: threading.Event,
        listener: Callable[[Progress], None],
    ) -> None:
        self.store, self.settings, self.client = store, settings, client
        self.ledger, self.journal = ledger, ledger.journal
        self.watch = OutageWatch(self.journal)
        client.listener = self.watch.hear
        self.overseer = Overseer(store, ledger, stop)
        self.meter = Meter(store, ledger.kind, listener)
        self.archive = Archive(client, Pace(settings.wayback_pace, self.overseer.halt))
        # With no pace, only one request at a time lets a 429 hold back the next.
        pace = settings.wayback_pace
        self.archive_lane = self.overseer.lane(workers_for(pace, settings.timeout, _MOST_AT_THE_ARCHIVE) if pace else 1)

    def close(self) -> None:
        self.overseer.close()
        self.meter.end()
        self.client.close()
        self.journal.close()
