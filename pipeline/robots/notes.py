"""Sentences that tell a reader what could change the reading of a file."""

import re
from collections.abc import Iterator
from itertools import islice

from pipeline.model.agents import ARCHIVE_AGENTS, CRAWLER, NIEMAN_AGENTS, OLD_NAME, SHORT_NAME
from pipeline.model.terms import Status
from pipeline.robots.parse import AgentLine, Group
from pipeline.robots.policy import WILDCARD, Policy, followed_by

# A hostile file could otherwise give a note for each of its lines.
_MOST_OF_A_KIND = 5
_LONGEST_QUOTE = 60
_NEAR_MISS = re.compile(r"(?<![a-z])archive.?org|ia.?archiver|internet.?archive|wayback", re.IGNORECASE)
_ASKED = {
    Status.BLOCKED: "asked to keep out of the whole site",
    Status.PARTIAL: "asked to keep out of some paths",
    Status.OPEN: "allowed everywhere",
}


def _near_miss(agent: AgentLine, unnamed: list[str]) -> str | None:
    if agent.token in ARCHIVE_AGENTS:
        if other := next((name for name in unnamed if name in agent.value.lower()), None):
            return f"Line {agent.line} lists {other} after {agent.token}, and only the first name on a line counts."
    elif (unnamed or agent.token not in NIEMAN_AGENTS) and _NEAR_MISS.search(agent.value):
        return (
            f"Line {agent.line} names “{agent.value[:_LONGEST_QUOTE]}”, which is neither {CRAWLER} nor "
            f"{OLD_NAME}, so it does not count towards the status."
        )
    return None


def _near_misses(groups: list[Group], found: dict[str, Policy]) -> Iterator[str]:
    unnamed = [agent for agent in ARCHIVE_AGENTS if agent not in found]
    for agent in (agent for group in groups for agent in group.agents):
        if agent.token == SHORT_NAME and found[CRAWLER] is found[SHORT_NAME]:
            yield f"Line {agent.line} names {SHORT_NAME}, which {CRAWLER} obeys, so it counts as that crawler’s group."
        elif note := _near_miss(agent, unnamed):
            yield note


def _crawl_delays(groups: list[Group], found: dict[str, Policy]) -> Iterator[str]:
    followed = {agent if agent in found else WILDCARD for agent in ARCHIVE_AGENTS}
    waiting: dict[str, int] = {}  # names that the Archive follows, and the Crawl-delay line that alone closed each
    for group in groups:
        if not group.rules:
            if group.delay_line:
                waiting |= {agent.token: group.delay_line for agent in group.agents if agent.token in followed}
        elif waiting:
            # A name that this group repeats gets its rules on either reading.
            left_out = waiting.keys() - {agent.token for agent in group.agents}
            if left_out and (rule := next((rule for rule in group.rules if rule.value), None)):
                name = min(left_out)
                yield (
                    f"The Crawl-delay on line {waiting[name]} ends the group for {name}, as the Archive’s crawler "
                    f"reads it. Google’s parser reads on, and would apply the rules from line {rule.line} to it too."
                )
            waiting = {}


def _unequal_agents(found: dict[str, Policy]) -> Iterator[str]:
    def asked(agent: str) -> str:
        policy = followed_by(agent, found)
        return "asked to keep out of stories" if policy.barred_story else _ASKED[policy.status]

    def describe(agent: str) -> str:
        how = "by its own group" if agent in found else "by the rules for *" if WILDCARD in found else "with no group"
        return f"{agent} is {asked(agent)}, {how}"

    if any(agent in found for agent in ARCHIVE_AGENTS) and asked(CRAWLER) != asked(OLD_NAME):
        yield f"The two agents are treated differently: {describe(CRAWLER)}; {describe(OLD_NAME)}."


def notes_on(groups: list[Group], found: dict[str, Policy]) -> list[str]:
    kinds = (_unequal_agents(found), _near_misses(groups, found), _crawl_delays(groups, found))
    return [note for kind in kinds for note in islice(kind, _MOST_OF_A_KIND)]


def story_note(agent: str, path: str, line: int) -> str:
    return f"Line {line} asks {agent} to keep out of story addresses such as {path}, which makes this a blackout."
