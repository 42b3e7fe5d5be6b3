"""Counts by month as sentences. Each says whom it counts, and a change is told only of outlets known in both months."""

from datetime import date

from pipeline.derive.weeks import BackFill
from pipeline.figures.counts import Counts
from pipeline.figures.filters import BY_VERDICT, Filters
from pipeline.figures.groups import LEAST_FOR_A_SHARE
from pipeline.figures.months import Series, Step, Tally
from pipeline.figures.nieman import Recount
from pipeline.figures.two_months import Course, TwoMonths
from pipeline.model.agents import CRAWLER
from pipeline.wording.formats import count
from pipeline.wording.headlines import as_of, joined
from pipeline.wording.sentences import THE_CRAWLER

COURSES = {
    Course.BEGAN: "Began",
    Course.LIFTED: "Lifted",
    Course.STAYED: "Stayed in blackout",
    Course.NEITHER: "In neither month",
    Course.UNKNOWN: "Unknown",
}
_ONLY = "Counting only outlets whose history we have read"


def name(month: str) -> str:
    return f"{date.fromisoformat(f'{month}-01'):%B %Y}"


def _shut(number: int, crawler_only: bool) -> str:
    return f"shut out {CRAWLER}" if crawler_only else f"{'was' if number == 1 else 'were'} in blackout"


def progress(back_fill: BackFill) -> str | None:
    if back_fill.done == back_fill.total:
        return None
    if not back_fill.done:
        return "Weekly runs read the outlets’ histories, as far as the budget of requests to the Archive allows."
    weeks = back_fill.weeks_left
    return joined(
        f"We have read the history of {back_fill.done:,} of the roster’s {count(back_fill.total, 'outlet')}.",
        f"At the last run’s rate, the rest will take about {count(weeks, 'week')}."
        if weeks
        else "We cannot yet say how long the rest will take.",
    )


def unfinished(number: int) -> str | None:
    return f"Left out until we have read their history: {count(number, 'outlet')}." if number else None


def chosen_by_verdict(filters: Filters) -> str | None:
    told = (
        "These filters choose outlets by today’s verdict, which slants their past: it is no trend for outlets at large."
    )
    return told if filters.only(BY_VERDICT) else None


def no_count(series: Series) -> str:
    if series.finished:
        return f"We know no month of the {count(series.finished, 'outlet')} whose history we have read."
    return "We have not yet read the history of any of these outlets, so there is no count by month."


def headline(tally: Tally, crawler_only: bool) -> str:
    number = tally.shut(crawler_only)
    return joined(
        f"{_ONLY}, {number:,} of the {tally.known:,} known in {name(tally.month)} {_shut(number, crawler_only)}.",
        f"{tally.crawler:,} of those shut out {THE_CRAWLER}." if number and not crawler_only else None,
    )


def today(counts: Counts, crawler_only: bool) -> str | None:
    """It goes beside a month's count, or the gap between the two would be taken for a rise."""
    number = counts.crawler if crawler_only else counts.blackout
    told = f"Counting every outlet that we read, it is {number:,} of {counts.read:,} as of {as_of(counts)}."
    return told if counts.read and not counts.any_verdict else None


def trend(pair: TwoMonths) -> str | None:
    shift, (first, last) = pair.shift, map(name, pair.months)
    if not shift.compared or first == last:
        return None
    return (
        f"Among the {shift.compared:,} also known in {first}, "
        f"the count was {shift.before:,} then and {shift.after:,} in {last}."
    )


def _rests_on(witnessed: int, by_neighbours: int) -> str:
    return joined(
        f"Of those known, {witnessed:,} rest on a copy saved by Wayback or News Homepages." if witnessed else None,
        f"For {by_neighbours:,}, a month has no copy, but the copies before and after agree."
        if by_neighbours
        else None,
    )


def whom_it_counts(series: Series, quoted: Tally) -> str:
    return joined(
        f"Every month holds the same {count(series.finished, 'outlet')}, whose history we have read.",
        f"Unknown in {name(quoted.month)}: {quoted.unknown:,}.",
        _rests_on(quoted.witnessed, quoted.by_neighbours),
        unfinished(series.chosen - series.finished),
    )


def figures(tally: Tally, crawler_only: bool) -> dict[str, int | float | None]:
    """A month's counts, under their column titles. Blank, and not zero, where nothing is known."""
    either = {"In blackout": tally.blackout if tally.known else None}
    crawler = {f"Shut out {CRAWLER}": tally.crawler if tally.known else None}
    asked, other = (crawler, either) if crawler_only else (either, crawler)
    enough = tally.known >= max(LEAST_FOR_A_SHARE, tally.unknown)  # a few known among many unknown speak for nobody
    share = round(tally.shut(crawler_only) / tally.known, 2) if enough else None
    return {**asked, "Known": tally.known, "Unknown": tally.unknown, "Share of known": share, **other}


def reasons(tally: Tally, step: Step | None) -> dict[str, int | None]:
    """Why a month's count differs from the last, and what it rests on."""
    return {
        "Began": step.began if step and step.compared else None,
        "Lifted": step.lifted if step and step.compared else None,
        "In blackout after an unknown month": step.came_into_view if step else None,
        "Unknown after a month in blackout": step.went_out_of_view if step else None,
        "From an archived copy": tally.witnessed,
        "Inferred from copies before and after": tally.by_neighbours,
    }


def comparison(pair: TwoMonths) -> str:
    shift, (first, last) = pair.shift, map(name, pair.months)
    if not shift.compared:
        return f"None of these outlets is known in both {first} and {last}, so there is nothing to compare."
    if first == last:
        return (
            f"{_ONLY}, {shift.before:,} of the {shift.compared:,} known in {first} "
            f"{_shut(shift.before, pair.crawler_only)}. Choose a second month to compare it with."
        )
    return joined(
        f"{_ONLY}, {shift.before:,} of the {shift.compared:,} known in both months "
        f"{_shut(shift.before, pair.crawler_only)} in {first} and {shift.after:,} in {last}: "
        f"{shift.began:,} began, {shift.lifted:,} lifted and {shift.stayed:,} stayed.",
        f"For {THE_CRAWLER}, the counts were {pair.crawler[0]:,} and {pair.crawler[1]:,}."
        if (shift.before or shift.after) and not pair.crawler_only
        else None,
    )


def left_out(pair: TwoMonths) -> str:
    unknown = pair.shift.unknown
    return joined(
        _rests_on(pair.witnessed, pair.by_neighbours),
        f"Left out as unknown in either month: {count(unknown, 'outlet')}." if unknown else None,
        unfinished(pair.unfinished),
    )


def recounted(found: Recount) -> str:
    return (
        f"For {name(found.article.month)}, Nieman Lab counted {found.article.figure.outlets:,} sites. Looking for the "
        f"same crawlers, we count {len(found.counted):,} of the {count(found.tally.known, 'outlet')} known then."
    )


def recount_basis(found: Recount) -> str:
    tally = found.tally
    return joined(
        f"{name(tally.month)}: {count(tally.known, 'outlet')} known and {tally.unknown:,} unknown.",
        _rests_on(tally.witnessed, tally.by_neighbours),
        f"News Homepages’ list has {found.on_their_list:,} of those that we count.",
    )
