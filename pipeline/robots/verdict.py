"""A file's verdict. docs/method.md states these rules in words."""

import re
from collections.abc import Iterable

from pipeline.model.agents import ALL_AGENTS, ARCHIVE_AGENTS, CRAWLER, NIEMAN_AGENTS, SHORT_NAME
from pipeline.model.terms import Failure, Status
from pipeline.model.verdict import Verdict
from pipeline.robots.notes import notes_on, story_note
from pipeline.robots.parse import AGENT_KEYS, MAX_BYTES, parse, split_lines, statements_in
from pipeline.robots.policy import STRICTNESS, WILDCARD, basis_for, followed_by, policies

_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*+<[!?a-z]", re.IGNORECASE)
_DOCUMENT = re.compile(rb"<(!doctype\s++html|html|head|body)\b", re.IGNORECASE)


def why_no_file(body: bytes) -> Failure | None:
    """The `failure_reason` of a body that is no robots.txt."""
    if len(body) > MAX_BYTES:
        return Failure.TOO_LARGE
    keys: set[str] = set()
    for _, key, _ in statements_in(split_lines(body)):
        if key in AGENT_KEYS:
            # A page that quotes a robots.txt is still a page. A stray warning in tags above real rules is not one.
            return Failure.HTML_PAGE if _MARKUP.match(body) and _DOCUMENT.search(body) else None
        keys.add(key)
    # With no group, a line of a page's script such as "host: 'cdn'" must not make it an open file.
    if _MARKUP.match(body) or ("" in keys and _DOCUMENT.search(body)):
        return Failure.HTML_PAGE
    return Failure.NOT_ROBOTS_TXT if keys == {""} else None


def _merged(lists: Iterable[list[int]]) -> list[int]:
    return sorted({line for lines in lists for line in lines})


def judge(body: bytes) -> Verdict:
    if reason := why_no_file(body):
        return Verdict(Status.UNREACHABLE, failure_reason=reason)
    groups = parse(split_lines(body))
    found = policies(groups, ALL_AGENTS)
    named = {agent: found[agent] for agent in ARCHIVE_AGENTS if agent in found}
    judged = list(named.values()) or [followed_by(WILDCARD, found)]
    status = max((policy.status for policy in judged), key=STRICTNESS.__getitem__)
    deciding = [policy for policy in judged if policy.status == status]
    agents = {agent: followed_by(agent, found).status for agent in ALL_AGENTS}
    stories = {agent: policy.barred_story for agent, policy in named.items() if policy.barred_story}
    blackout = Status.BLOCKED in (status, agents[CRAWLER]) or bool(stories)
    # Nieman Lab counts exact names, so a group for the short name is not the crawler's.
    exact = {name: policy for name, policy in found.items() if policy is not found.get(SHORT_NAME)}
    return Verdict(
        robots_status=status,
        basis=basis_for(ARCHIVE_AGENTS, found),
        blackout=blackout,
        blackout_agents=[a for a in ARCHIVE_AGENTS if blackout and (agents[a] == Status.BLOCKED or a in stories)],
        nieman_agents=[agent for agent in NIEMAN_AGENTS if agent in exact and exact[agent].in_force],
        agents=agents,
        named_agents=[agent for agent in ALL_AGENTS if agent in found],
        rule_lines=_merged(policy.rule_lines for policy in deciding),
        agent_lines=_merged(policy.agent_lines_of(policy.rule_lines) for policy in deciding),
        exception_lines=_merged(policy.exception_lines for policy in deciding),
        story_lines=sorted({line for _, line in stories.values()}),
        notes=[story_note(agent, *story) for agent, story in stories.items()] + notes_on(groups, found),
    )
