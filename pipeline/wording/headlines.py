"""Counts as sentences. A count keeps its total, its date and its unknowns."""

from statistics import median_low

from pipeline.figures.counts import Counts
from pipeline.model.agents import CRAWLER
from pipeline.model.tables import Outlet
from pipeline.wording.formats import count, day, days


def as_of(counts: Counts) -> str:
    return days(*counts.days) if counts.days else ""


def crawler_share(counts: Counts) -> str:
    who = f"{counts.crawler:,} of them {'shuts' if counts.crawler == 1 else 'shut'}"
    if counts.blackout == 1:
        who = "It shuts" if counts.crawler else "It does not shut"
    return f"{who} out {CRAWLER}, the Archive’s own crawler." if counts.blackout else ""


def headline(counts: Counts) -> str:
    if not counts.read:
        return "We have no recent robots.txt for these outlets, so there is no count."
    found = f"The one outlet that we read {'is' if counts.blackout else 'is not'} in blackout as of {as_of(counts)}."
    if counts.read > 1:
        found = (
            f"{counts.blackout:,} of the {counts.read:,} outlets whose robots.txt we read "
            f"{'is' if counts.blackout == 1 else 'are'} in blackout as of {as_of(counts)}, "
            "asking the Internet Archive to stay out."
        )
    return f"{found} {crawler_share(counts)}".strip()


def carried_over(counts: Counts) -> str:
    verdicts = f"{count(counts.carried, 'verdict')}, {counts.carried_blackout:,} of them in blackout"
    return f"Carried over from an earlier check: {verdicts}." if counts.carried else ""


def caveats(counts: Counts) -> str:
    left_out = f"Left out for want of a recent file: {count(counts.unknown, 'outlet')}."
    return f"{carried_over(counts)} {left_out if counts.read and counts.unknown else ''}".strip()


def in_full(counts: Counts) -> str:
    return f"{headline(counts)} {caveats(counts)}".strip()


def of_tracked(counts: Counts) -> str:
    if not counts.read:
        return f"{counts.outlets:,} tracked, none read" if counts.outlets else "None tracked"
    unread = f", {counts.unknown:,} not read" if counts.unknown else ""
    return f"{counts.blackout:,} of {counts.outlets:,} tracked{unread}"


def left_aside(counts: Counts, lack: str) -> str:
    dark = f", {counts.blackout:,} of them known to be in blackout" if counts.read else ""
    return f"Not drawn, for having {lack}: {count(counts.outlets, 'outlet')}{dark}." if counts.outlets else ""


def when_begun(outlets: list[Outlet]) -> str | None:
    """From the copies alone, so each date is one by which it is known to have begun."""
    dates = sorted(outlet.blackout_by.date() for outlet in outlets if outlet.blackout_by)
    if len(set(dates)) > 1:
        return f"First by {day(dates[0])}, half by {day(median_low(dates))}"
    return f"By {day(dates[0])}" if dates else None


def how_it_differs(odd: Outlet, usual: Outlet) -> str:
    own, chain = (f"shuts out {' and '.join(o.blackout_agents)}" if o.blackout else "lets it in" for o in (odd, usual))
    return "Same stance, but not the chain’s usual file" if own == chain else f"It {own}, while the chain {chain}"
