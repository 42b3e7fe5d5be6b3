"""The search of the past for one outlet in blackout: when it began, and what was saved."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import tee

from pipeline.archives import cdx, news_homepages, wayback
from pipeline.archives.archive import Archive
from pipeline.archives.captures import Capture, between
from pipeline.derive.sorted_rows import Bracket
from pipeline.history.blackout_start import find_start
from pipeline.model import clock
from pipeline.model.errors import SourceError
from pipeline.model.records import CaptureMonth, Question
from pipeline.model.terms import ArchiveAccess, CopySource, Outcome, Topic
from pipeline.run.witness import Copies, Witness


def _reason_to_retry(refusal: cdx.Withheld) -> str | None:
    """An exclusion is an answer. A demand for authorization is not, since captures may exist."""
    return str(refusal) if refusal.access == ArchiveAccess.RESTRICTED else None


class StartSearch:
    def __init__(self, archive: Archive, copies: Copies, handle: str | None) -> None:
        self._archive, self._copies, self._handle = archive, copies, handle
        self._listings: dict[tuple[str, Bracket], Iterator[list[Capture]]] = {}
        self._refusal: cdx.Withheld | None = None

    def _batches(self, source: CopySource, gap: Bracket) -> Iterator[list[Capture]]:
        """The search for the crawler's start mostly covers the same period, and reuses the list."""
        if source == CopySource.WAYBACK:
            fresh = wayback.captures(self._archive, self._copies.domain, gap.after, gap.by)
        else:
            fresh = news_homepages.captures(self._archive, self._handle or "", gap.after, gap.by)
        self._listings[source, gap], batches = tee(self._listings.get((source, gap), fresh))
        return batches

    def _narrow(self, source: CopySource, target: Topic, gap: Bracket) -> tuple[Bracket, str | None]:
        """The gap that is left, and why this witness should be asked again."""
        fetch = wayback.fetch if source == CopySource.WAYBACK else news_homepages.fetch
        witness = Witness(self._copies, source, target, partial(fetch, self._archive))
        try:
            without, first = find_start(self._batches(source, gap), witness)
        except cdx.Withheld as refusal:
            self._refusal = refusal
            return gap, _reason_to_retry(refusal)
        except SourceError as error:
            del self._listings[source, gap]  # a list that broke off would look complete
            return gap, str(error)
        for end in filter(None, (without, first)):
            witness.keep(end)
        left = Bracket(without.at if without else gap.after, first.at if first else gap.by)
        waiting = any(between(capture.at, left.after, left.by) for capture in witness.postponed)
        return left, f"{source} could not show a copy inside the bracket" if waiting else None

    def run(self, target: Topic, own: Bracket) -> Question:
        gap, error = (
            (own, _reason_to_retry(self._refusal)) if self._refusal else self._narrow(CopySource.WAYBACK, target, own)
        )
        if self._handle and (error or not gap.is_narrow):
            narrower, second_error = self._narrow(CopySource.NEWS_HOMEPAGES, target, gap)
            # A second witness that dates it within a week makes up for the first.
            error = second_error or (None if narrower != gap and narrower.is_narrow else error)
        return Question(
            self._copies.domain, clock.now(), target, own.by, Outcome.ERROR if error else Outcome.ANSWERED, error
        )


def ask_capture_days(archive: Archive, domain: str, since: date) -> list[CaptureMonth | Question]:
    try:
        days = cdx.capture_days(archive, domain, since)
    except SourceError as error:
        return [Question(domain, clock.now(), Topic.CAPTURE_DAYS, None, Outcome.ERROR, str(error))]
    masks: dict[date, int] = defaultdict(int)
    for day in days:
        masks[day.replace(day=1)] |= 1 << (day.day - 1)
    at = clock.now()
    return [
        *(CaptureMonth(domain, at, *month) for month in masks.items()),
        Question(domain, at, Topic.CAPTURE_DAYS, None, Outcome.ANSWERED),
    ]
