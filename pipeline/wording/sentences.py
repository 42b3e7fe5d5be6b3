"""Verdicts, dates and changes as sentences, so that pages, cards, the feed and the command line say the same thing."""

from pipeline.model.agents import CRAWLER, OLD_NAME
from pipeline.model.tables import Outlet
from pipeline.model.terms import Basis, StartMethod, Status
from pipeline.model.verdict import Verdict
from pipeline.wording.formats import count, day, line_numbers, span
from pipeline.wording.labels import FAILURES

EVERYONE = "every crawler it does not name, the Archive’s included,"


def _short_of_a_blackout(verdict: Verdict) -> str:
    if verdict.agents.get(OLD_NAME) == Status.BLOCKED:
        return f"does not shut out the Archive agent that it names, while its general rules shut out {OLD_NAME}"
    if verdict.basis == Basis.NAMED:
        if verdict.robots_status == Status.OPEN:
            return "names an Archive agent and lets it in"
        return "asks the Internet Archive to stay out of some paths, but not out of the story addresses that we test"
    if verdict.robots_status == Status.PARTIAL:
        return "has general rules only for the Internet Archive’s two main agents, and names neither"
    return "does not ask the Internet Archive’s two main agents to stay out"


def asks(verdict: Verdict) -> str:
    """What a file asks, as a sentence without its subject."""
    if verdict.robots_status == Status.BLOCKED:
        whom = "the Internet Archive" if verdict.basis == Basis.NAMED else EVERYONE
        return f"asks {whom} to stay out of the whole site{', with exceptions' if verdict.exception_lines else ''}"
    if verdict.agents.get(CRAWLER) == Status.BLOCKED:
        return f"asks {EVERYONE} to stay out of the whole site"
    if verdict.blackout:
        return "asks the Internet Archive to stay out of its stories"
    others = [agent for agent in verdict.nieman_agents if agent != CRAWLER]
    return _short_of_a_blackout(verdict) + (f". It does restrict {', '.join(others)}" if others else "")


def which_agents(verdict: Verdict) -> str | None:
    agents = verdict.blackout_agents
    if agents == [OLD_NAME]:
        return f"That covers only {OLD_NAME}, a name that the Wayback Machine says it does not use, and not {CRAWLER}."
    if agents == [CRAWLER]:
        return f"That covers {CRAWLER}, the Archive’s own crawler, and not {OLD_NAME}."
    if len({verdict.agents[agent] for agent in agents}) > 1:
        whole, stories = sorted(agents, key=lambda agent: verdict.agents[agent] != Status.BLOCKED)
        return f"{whole} is shut out of the whole site, and {stories} only of stories."
    return f"That covers both {CRAWLER}, the Archive’s own crawler, and {OLD_NAME}." if agents else None


def describe(verdict: Verdict) -> list[str]:
    """A lone file's verdict, a line at a time."""
    if verdict.failure_reason:
        return [f"{verdict.robots_status} ({verdict.failure_reason}): {FAILURES[verdict.failure_reason]}."]
    first = f"{verdict.robots_status}, {'blackout' if verdict.blackout else 'no blackout'}. It {asks(verdict)}."
    lines = f"Decided by {line_numbers(verdict.rule_lines)}." if verdict.rule_lines else None
    return [*filter(None, (first, which_agents(verdict), lines)), *verdict.notes]


def finding(outlet: Outlet) -> str:
    """The outlet's verdict, as a sentence without its subject."""
    if outlet.robots_status == Status.UNCHECKED:
        return "has not been checked yet"
    if outlet.robots_fetched_at is None:
        return "has no verdict, as we have not been able to read its robots.txt"
    if outlet.blackout is None:
        return f"has no present verdict, as our last {outlet.fail_streak} checks could not read its robots.txt"
    last_file = f"its robots.txt of {day(outlet.robots_fetched_at)} {asks(outlet.verdict)}"
    if not outlet.listed_by:
        return f"is no longer tracked, but {last_file}"
    return f"was unreachable, but {last_file}" if outlet.carried_over else asks(outlet.verdict)


def file_used(outlet: Outlet) -> str:
    if outlet.robots_fetched_at is None:
        return ""
    read = f"By the robots.txt that we read at {outlet.host} on {day(outlet.robots_fetched_at)}."
    failed = f" The {count(outlet.fail_streak, 'check')} since then failed, so it may have changed."
    return read + failed if outlet.fail_streak else read


def began(outlet: Outlet) -> str | None:
    """What the copies prove, and then the estimate where that is all there is."""
    if outlet.blackout_by is None or outlet.blackout_start is None:
        return None
    proven = f"Began {span(outlet.blackout_after, outlet.blackout_by)}"
    if (crawler_by := outlet.crawler_blocked_by) and crawler_by != outlet.blackout_by:
        proven += f", and for {CRAWLER} {span(outlet.crawler_blocked_after, crawler_by)}"
    if outlet.blackout_start_method == StartMethod.LAST_SNAPSHOT:
        return f"{proven}. Its last homepage snapshot suggests {day(outlet.blackout_start)}, which is only an estimate."
    return f"{proven}."


def details(outlet: Outlet) -> list[str]:
    return list(filter(None, (which_agents(outlet.verdict), began(outlet))))
