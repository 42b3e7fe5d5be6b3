"""The tables' values in plain words, with the colours that go with them."""

from datetime import date, datetime

from pipeline.model import states
from pipeline.model.profiles import MODEL_LABELLED, SITE_LIST_TAG
from pipeline.model.progress import Progress
from pipeline.model.tables import Outlet
from pipeline.model.terms import ChangeKind, Failure, StartMethod

FICTIONAL = "Fictional demo data: every outlet, owner and date here is invented."
DAMAGED = "Some of our stored files are damaged or missing, so verdicts and dates may be out of date or absent."
STATUSES = {
    "blocked": "Blocked",
    "partial": "Partial",
    "open": "Open",
    "unreachable": "Unreachable",
    "unchecked": "Not yet checked",
}
# Okabe and Ito's palette, which colour-blind readers can tell apart. Partial is calm, as it is mostly no stance.
COLOURS = {
    "blocked": "#D55E00",
    "partial": "#0072B2",
    "open": "#009E73",
    "unreachable": "#CC79A7",
    "unchecked": "#8C8C8C",
}
BLACKOUT_COLOUR = "#8B6BC7"  # no status's colour, since a blackout can be blocked or partial
PARTIAL_KINDS = ("Partial: stories", "Partial: some paths", "Partial: general rules only")
METHODS = {
    StartMethod.BRACKETED: "Between two copies",
    StartMethod.LAST_SNAPSHOT: "Estimate from last snapshot",
    StartMethod.FIRST_SEEN: "On or before",
}
KINDS = {
    ChangeKind.BEGAN: "Blackout began",
    ChangeKind.LIFTED: "Blackout lifted",
    ChangeKind.STATUS_CHANGED: "Status changed",
    ChangeKind.HIDDEN: "Old captures hidden",
    ChangeKind.RESTORED: "Old captures restored",
}
WITNESSES = {"live": "our own check", "wayback": "the Wayback Machine", "news_homepages": "News Homepages"}
FAILURES = {
    Failure.TIMEOUT: "the server did not answer in time",
    Failure.CONNECTION: "the connection failed",
    Failure.TLS: "no secure connection could be made",
    Failure.NO_ROBOTS_FILE: "the server says that there is no such file",
    Failure.REFUSED: "the server refused our request",
    Failure.HTTP_ERROR: "the server answered with an error",
    Failure.BAD_REDIRECT: "it redirects in a way that we do not follow",
    Failure.TOO_LARGE: "the file is larger than 2 MiB",
    Failure.HTML_PAGE: "it is a web page and not a robots.txt",
    Failure.NOT_ROBOTS_TXT: "it is text with no robots.txt directive in it",
}
ACCESS = {
    "visible": "Old captures are visible in the Wayback Machine.",
    "no_captures": "The Wayback Machine lists no capture of the homepage since 2020.",
    "excluded": "Old captures are hidden: the Wayback Machine excludes this site.",
    "robots_excluded": "Old captures are hidden: the Wayback Machine withholds them because of robots.txt.",
    "restricted": "Wayback’s index asks for authorization, so we cannot tell what it holds. Captures may exist.",
    None: "The Wayback Machine has not yet given us an answer about this site.",
}
STAGES = {
    "roster": "Reading the roster’s sources.",
    "robots": "Checking each outlet’s robots.txt.",
    "wayback": "Asking Wayback for last snapshots.",
    "history": "Searching the past (hours, the first time).",
}


def day(moment: date) -> str:
    return f"{moment:%b} {moment.day}, {moment.year}"


def days(first: datetime, last: datetime) -> str:
    return day(last) if first.date() == last.date() else f"checks from {day(first)} to {day(last)}"


def minute(moment: datetime) -> str:
    return f"{day(moment)}, {moment:%H:%M} UTC"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    minutes = round(seconds / 60)
    return f"about {count(minutes, 'minute') if minutes < 100 else count(round(minutes / 60), 'hour')}"


def how_far(progress: Progress) -> str:
    left = f", {duration(progress.seconds_left)} left" if progress.seconds_left else ""
    return f"{progress.done:,} of {progress.total:,}{left}." if progress.total else ""


def staleness(last_good_run: datetime) -> str:
    return f"This data is over eight days old. The last complete run ended on {day(last_good_run)}."


def line_numbers(lines: list[int], most: int = 12) -> str:
    more = f" and {len(lines) - most:,} more" if len(lines) > most else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:most]))}{more}"


def place(outlet: Outlet) -> str:
    state = states.NAMES.get(outlet.state or "")
    if outlet.city and state and outlet.scope == "national":  # a state that it covers may not be its city's
        return f"{outlet.city} (listed under {state})"
    return ", ".join(filter(None, (outlet.city, state)))


def owner_credit(source: str | None) -> str:
    special = {
        MODEL_LABELLED: "model-labelled, unverified",
        SITE_LIST_TAG: "News Homepages’ tag, which can be out of date",
    }
    return special.get(source or "", f"source: {source}")


def owner_label(outlet: Outlet) -> str | None:
    return f"{outlet.owner} ({MODEL_LABELLED})" if outlet.owner_source == MODEL_LABELLED else outlet.owner


def chain_label(owner: str, outlets: list[Outlet]) -> str:
    labelled = sum(outlet.owner_source == MODEL_LABELLED for outlet in outlets)
    return f"{owner} ({'partly ' * (labelled < len(outlets))}{MODEL_LABELLED})" if labelled else owner


def status_label(outlet: Outlet) -> str:
    if outlet.robots_status != "partial":
        return STATUSES[outlet.robots_status]
    return PARTIAL_KINDS[0 if outlet.blackout else 1 if outlet.basis == "named" else 2]


def span(after: datetime | None, by: datetime) -> str:
    if after is None:
        return f"on or before {day(by)}"
    return f"on {day(by)}" if after.date() == by.date() else f"between {day(after)} and {day(by)}"
