"""The one date that stands for a blackout's start, and how far it can be trusted."""

from datetime import datetime, timedelta

from pipeline.model.terms import StartMethod

WIDEST_BRACKET = timedelta(days=366)
SNAPSHOT_SILENCE = timedelta(days=21)


def start_of(after: datetime | None, by: datetime, last_snapshot: datetime | None) -> tuple[datetime, StartMethod]:
    if after and by - after <= WIDEST_BRACKET:
        return by, StartMethod.BRACKETED
    if last_snapshot and by - last_snapshot > SNAPSHOT_SILENCE and (after is None or last_snapshot >= after):
        return last_snapshot, StartMethod.LAST_SNAPSHOT
    return by, StartMethod.FIRST_SEEN
