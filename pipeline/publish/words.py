"""The tables' values in plain words, so that pages, cards, the feed and the command line say the same thing."""

from datetime import date, datetime

from pipeline import states
from pipeline.listings import MODEL_LABELLED, SITE_LIST_TAG
from pipeline.robots.agents import ARCHIVE_AGENTS, CRAWLER, OLD_NAME
from pipeline.robots.verdict import Verdict
from pipeline.store.progress import Progress
from pipeline.tables import (
    BEGAN,
    BRACKETED,
    FIRST_SEEN,
    HIDDEN,
    LAST_SNAPSHOT,
    LIFTED,
    RESTORED,
    STATUS_CHANGED,
    UNKNOWN_FROM_STREAK,
    Change,
    Outlet,
)

FICTIONAL = "Fictional demo data: every outlet, owner and date here is invented."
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
METHODS = {BRACKETED: "Between two copies", LAST_SNAPSHOT: "Estimate from last snapshot", FIRST_SEEN: "On or before"}
KINDS = {
    BEGAN: "Blackout began",
    LIFTED: "Blackout lifted",
    STATUS_CHANGED: "Status changed",
    HIDDEN: "Old captures hidden",
    RESTORED: "Old captures restored",
}
WITNESSES = {"live": "our own check", "wayback": "the Wayback Machine", "news_homepages": "News Homepages"}
FAILURES = {
    "timeout": "the server did not answer in time",
    "connection": "the connection failed",
    "tls": "no secure connection could be made",
    "no_robots_file": "the server says that there is no such file",
    "refused": "the server refused our request",
    "http_error": "the server answered with an error",
    "bad_redirect": "it redirects in a way that we do not follow",
    "too_large": "the file is larger than 2 MiB",
    "html_page": "it is a web page and not a robots.txt",
    "not_robots_txt": "it is text with no robots.txt directive in it",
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


def staleness(last_good_run: datetime | None) -> str:
    since = f"The last complete run ended on {day(last_good_run)}" if last_good_run else "No run has been completed"
    return f"This data is over eight days old. {since}."


def line_numbers(lines: list[int], most: int = 12) -> str:
    more = f" and {len(lines) - most:,} more" if len(lines) > most else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:most]))}{more}"


def place(outlet: Outlet) -> str:
    return ", ".join(filter(None, (outlet.city, states.NAMES.get(outlet.state or ""))))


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


def verdict_of(outlet: Outlet) -> Verdict:
    """That of the last file read, even where the outlet's own `blackout` has since become unknown."""
    return Verdict(
        robots_status=outlet.classification or "unchecked",
        basis=outlet.basis,
        blackout=outlet.classification == "blocked" or bool(outlet.story_lines),
        blackout_agents=outlet.blackout_agents,
        nieman_agents=outlet.nieman_agents,
        agents=outlet.agents,
        named_agents=outlet.named_agents,
        rule_lines=outlet.rule_lines,
        agent_lines=outlet.agent_lines,
        exception_lines=outlet.exception_lines,
        story_lines=outlet.story_lines,
        notes=outlet.notes,
    )


def asks(verdict: Verdict) -> str:
    """What a file asks, as a sentence without its subject."""
    if verdict.robots_status == "blocked":
        whom = (
            "the Internet Archive"
            if verdict.basis == "named"
            else "every crawler it does not name, the Archive’s included,"
        )
        return f"asks {whom} to stay out of the whole site{', with exceptions' if verdict.exception_lines else ''}"
    if verdict.blackout:
        return "asks the Internet Archive to stay out of its stories"
    if barred := [agent for agent in ARCHIVE_AGENTS if verdict.agents.get(agent) == "blocked"]:
        return f"lets one of the Archive’s agents in by name, while its general rules shut out {barred[0]}"
    if verdict.basis == "named":
        if verdict.robots_status == "open":
            return "names an Archive agent and lets it in"
        return "asks the Internet Archive to stay out of some paths, but not out of the story addresses that we test"
    if verdict.robots_status == "partial":
        return "has general rules only, and names neither of the Internet Archive’s two agents"
    return "does not ask the Internet Archive to stay out"


def describe(verdict: Verdict) -> list[str]:
    """A lone file's verdict, a line at a time."""
    if verdict.failure_reason:
        return [f"{verdict.robots_status} ({verdict.failure_reason}): {FAILURES[verdict.failure_reason]}."]
    first = f"{verdict.robots_status}, {'blackout' if verdict.blackout else 'no blackout'}. It {asks(verdict)}."
    lines = f"Decided by {line_numbers(verdict.rule_lines)}." if verdict.rule_lines else None
    return [*filter(None, (first, which_agents(verdict.blackout_agents), lines)), *verdict.notes]


def file_used(outlet: Outlet) -> str:
    if outlet.robots_fetched_at is None:
        return ""
    failed = f" The {count(outlet.fail_streak, 'check')} since then failed, so it may have changed." * bool(
        outlet.fail_streak
    )
    return f"By the robots.txt that we read at {outlet.host} on {day(outlet.robots_fetched_at)}.{failed}"


def finding(outlet: Outlet) -> str:
    """The outlet's verdict, as a sentence without its subject."""
    if outlet.robots_status == "unchecked":
        return "has not been checked yet"
    if outlet.robots_status != "unreachable":
        return asks(verdict_of(outlet))
    if outlet.robots_fetched_at is None:
        return "has no verdict, as we have not been able to read its robots.txt"
    if outlet.fail_streak >= UNKNOWN_FROM_STREAK:
        return f"has no present verdict, as we last read its robots.txt on {day(outlet.robots_fetched_at)}"
    return f"was unreachable, but its robots.txt of {day(outlet.robots_fetched_at)} {asks(verdict_of(outlet))}"


def which_agents(blackout_agents: list[str]) -> str | None:
    if blackout_agents == [OLD_NAME]:
        return f"That covers only {OLD_NAME}, a name that the Wayback Machine says it does not use, and not {CRAWLER}."
    if blackout_agents == [CRAWLER]:
        return f"That covers {CRAWLER}, the name the Archive crawls under, and not {OLD_NAME}."
    return (
        f"That covers both {CRAWLER}, the name the Archive crawls under, and {OLD_NAME}." if blackout_agents else None
    )


def span(after: datetime | None, by: datetime) -> str:
    if after is None:
        return f"on or before {day(by)}"
    return f"on {day(by)}" if after.date() == by.date() else f"between {day(after)} and {day(by)}"


def began(outlet: Outlet) -> str | None:
    """What the copies prove, and then the estimate where that is all there is."""
    if outlet.blackout_by is None or outlet.blackout_start is None:
        return None
    proven = f"Began {span(outlet.blackout_after, outlet.blackout_by)}."
    if (crawler_by := outlet.crawler_blocked_by) and crawler_by != outlet.blackout_by:
        proven = f"{proven[:-1]}, and for {CRAWLER} {span(outlet.crawler_blocked_after, crawler_by)}."
    if outlet.blackout_start_method == LAST_SNAPSHOT:
        return f"{proven} Its last homepage snapshot suggests {day(outlet.blackout_start)}, which is only an estimate."
    return proven


def what_changed(change: Change) -> str:
    """As a sentence without its subject, which is the outlet."""
    return {
        BEGAN: "began asking the Internet Archive to stay out",
        LIFTED: "lifted its blackout",
        STATUS_CHANGED: f"went from {change.before} to {change.after}",
        HIDDEN: "had its old captures hidden in the Wayback Machine",
        RESTORED: "is no longer withheld by the Wayback Machine",
    }[change.kind]
