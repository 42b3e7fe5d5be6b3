"""Verdicts, dates and changes as sentences, so that pages, cards, the feed and the command line say the same thing."""

from pipeline.model.agents import CRAWLER, OLD_NAME
from pipeline.model.tables import Change, Outlet
from pipeline.model.terms import ChangeKind, StartMethod
from pipeline.model.verdict import Verdict
from pipeline.wording.labels import FAILURES, count, day, line_numbers, span

_EVERYONE = "every crawler it does not name, the Archive’s included,"


def _short_of_a_blackout(verdict: Verdict) -> str:
    if verdict.agents.get(OLD_NAME) == "blocked":
        return f"does not shut out the Archive agent that it names, while its general rules shut out {OLD_NAME}"
    if verdict.basis == "named":
        if verdict.robots_status == "open":
            return "names an Archive agent and lets it in"
        return "asks the Internet Archive to stay out of some paths, but not out of the story addresses that we test"
    if verdict.robots_status == "partial":
        return "has general rules only for the Internet Archive’s two main agents, and names neither"
    return "does not ask the Internet Archive’s two main agents to stay out"


def asks(verdict: Verdict) -> str:
    """What a file asks, as a sentence without its subject."""
    if verdict.robots_status == "blocked":
        whom = "the Internet Archive" if verdict.basis == "named" else _EVERYONE
        return f"asks {whom} to stay out of the whole site{', with exceptions' if verdict.exception_lines else ''}"
    if verdict.agents.get(CRAWLER) == "blocked":
        return f"asks {_EVERYONE} to stay out of the whole site"
    if verdict.blackout:
        return "asks the Internet Archive to stay out of its stories"
    others = [agent for agent in verdict.nieman_agents if agent != CRAWLER]
    return _short_of_a_blackout(verdict) + f". It does restrict {', '.join(others)}" * bool(others)


def which_agents(verdict: Verdict) -> str | None:
    agents = verdict.blackout_agents
    if agents == [OLD_NAME]:
        return f"That covers only {OLD_NAME}, a name that the Wayback Machine says it does not use, and not {CRAWLER}."
    if agents == [CRAWLER]:
        return f"That covers {CRAWLER}, the Archive’s own crawler, and not {OLD_NAME}."
    if len({verdict.agents[agent] for agent in agents}) > 1:
        whole, stories = sorted(agents, key=lambda agent: verdict.agents[agent] != "blocked")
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
    if outlet.robots_status == "unchecked":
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


def _status(status: str, basis: str | None) -> str:
    return f"{status} (general rules only)" if (status, basis) == ("partial", "wildcard") else status


def what_changed(change: Change) -> str:
    """As a sentence without its subject, which is the outlet."""
    if change.kind == ChangeKind.BEGAN:
        whom = "the Internet Archive" if change.after_basis == "named" else _EVERYONE
        only = f" ({change.after_agents[0]} only)" if len(change.after_agents) == 1 else ""
        return f"began asking {whom}{only} to stay out{' of its stories' * (change.after == 'partial')}"
    others = {
        ChangeKind.LIFTED: "lifted its blackout",
        ChangeKind.HIDDEN: "had its old captures hidden in the Wayback Machine",
        ChangeKind.RESTORED: "stopped being withheld by the Wayback Machine",
    }
    statuses = f"from {_status(change.before, change.before_basis)} to {_status(change.after, change.after_basis)}"
    return others.get(change.kind, f"went {statuses}")
