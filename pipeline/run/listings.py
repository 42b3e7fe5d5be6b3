"""Gets a witness's listing, from the store where the one kept there will do."""

from dataclasses import dataclass
from datetime import datetime

from pipeline.archives.archive import Archive, Withheld
from pipeline.archives.captures import Period
from pipeline.archives.witnesses import Witness
from pipeline.model import clock
from pipeline.model.tables import Outlet
from pipeline.store.folder import Store
from pipeline.store.listings import Listing, read_listing, write_listing


@dataclass(frozen=True)
class Listings:
    """For one question about one outlet."""

    store: Store
    archive: Archive
    outlet: Outlet
    run_started_at: datetime
    answered_at: datetime | None  # when this question was last answered, if it is being repeated
    withheld: dict[tuple[str, str], Withheld]  # shared by all questions, so that each refusal is met once

    def _will_do(self, kept: Listing, complete_until: datetime) -> bool:
        if kept.asked_at >= self.run_started_at:
            return True
        is_being_confirmed = not kept.captures and self.answered_at and kept.asked_at <= self.answered_at
        return kept.asked_at >= complete_until and not is_being_confirmed

    def get(self, witness: Witness, period: Period, complete_until: datetime) -> Listing:
        subject = witness.name_of(self.outlet) or ""
        if refusal := self.withheld.get((witness.source, subject)):
            raise Withheld(refusal.access)
        name = f"{witness.source} {subject} {period.start} {period.end}"
        kept = read_listing(self.store, name)
        if kept and self._will_do(kept, min(complete_until, period.end or complete_until)):
            return kept
        try:
            listing = Listing(clock.now(), witness.listing(self.archive, subject, period))
        except Withheld as refusal:
            self.withheld[witness.source, subject] = refusal
            raise
        write_listing(self.store, name, listing)
        return listing
