"""The witnesses to the past, in the order in which they are asked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from pipeline.archives import news_homepages, wayback
from pipeline.archives.archive import Archive
from pipeline.archives.captures import Capture, Fetched, Period
from pipeline.model.clock import FIRST_MONTH
from pipeline.model.tables import Outlet
from pipeline.model.terms import CopySource


@dataclass(frozen=True)
class Witness:
    source: CopySource
    label: str
    name_of: Callable[[Outlet], str | None]  # what it files the outlet under, if it has it at all
    periods: Callable[[datetime | None, datetime], Iterator[Period]]  # that cover the time between, newest first
    listing: Callable[[Archive, str, Period], list[Capture]]  # oldest first
    fetch: Callable[[Archive, Capture], Fetched]
    first_month: datetime = FIRST_MONTH  # a month missing before this is not worth a listing


WITNESSES = {
    witness.source: witness
    for witness in (
        Witness(
            source=CopySource.WAYBACK,
            label="the Wayback Machine",
            name_of=lambda outlet: outlet.domain,
            periods=wayback.periods,
            listing=wayback.listing,
            fetch=wayback.fetch,
        ),
        Witness(
            source=CopySource.NEWS_HOMEPAGES,
            label="News Homepages",
            name_of=lambda outlet: outlet.handle,
            periods=news_homepages.periods,
            listing=news_homepages.listing,
            fetch=news_homepages.fetch,
            first_month=news_homepages.FIRST_MONTH,
        ),
    )
}


def witnesses_of(outlet: Outlet) -> list[Witness]:
    return [witness for witness in WITNESSES.values() if witness.name_of(outlet)]
