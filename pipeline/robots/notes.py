"""Sentences that tell a reader what could change the reading of a file."""

import re
from collections.abc import Iterator
from itertools import islice

from pipeline.robots.agents import ARCHIVE_AGENTS, CRAWLER, NIEMAN_AGENTS, OLD_NAME
from pipeline.robots.parse import Group
from pipeline.robots.policy import BLOCKED, OPEN, PARTIAL, WILDCARD, Policy, followed_by

# A hostile file could otherwise give a note for each of its lines.
_MOST_OF_A_KIND = 5
_LONGEST_QUOTE = 60
_NEAR_MISS = re.compile(r"(?<![a-z])archive.?org|ia.?archiver|internet.?archive|wayback", re.IGNORECASE)
_ASKED = {BLOCKED: "the whole site", PARTIAL: "some paths", OPEN: "nothing"}


def _near_misses(groups: list[Group], found: dict[str, Policy]) -> Iterator[str]:
    all_named = all(agent in found for agent in ARCHIVE_AGENTS)
    for group in groups:
        for agent in group.agents:
            if agent.token in ARCHIVE_AGENTS or (all_named and agent.token in NIEMAN_AGENTS):
                continue
            if _NEAR_MISS.search(agent.value):
                yield (
                    f"Line {agent.line} names “{agent.value[:_LONGEST_QUOTE]}”, which is neither {CRAWLER} nor "
                    f"{OLD_NAME}, so it does not count towards the status."
                )


def _crawl_delays(groups: list[Group], found: dict[str, Policy]) -> Iterator[str]:
    followed = {agent if agent in found else WILDCARD for agent in ARCHIVE_AGENTS}
    waiting: tuple[int, str] | None = None  # a Crawl-delay line that alone closes a group the Archive follows
    for group in groups:
        if waiting and (rule := next((rule for rule in group.rules if rule.value), None)):
            yield (
                f"The Crawl-delay on line {waiting[0]} ends the group for {waiting[1]}, as the Archive’s crawler "
                f"reads it. Google’s parser reads on, and would apply the rules from line {rule.line} to it too."
            )
        if group.rules:
            waiting = None
        elif group.delay_line and (names := followed & {agent.token for agent in group.agents}):
            waiting = (group.delay_line, min(names))


def _unequal_agents(found: dict[str, Policy]) -> Iterator[str]:
    def describe(agent: str) -> str:
        how = "its own group" if agent in found else "the rules for *" if WILDCARD in found else "having no group"
        return f"{agent} is asked to keep out of {_ASKED[followed_by(agent, found).status]}, by {how}"

    if followed_by(CRAWLER, found).status != followed_by(OLD_NAME, found).status:
        yield f"The two agents are treated differently: {describe(CRAWLER)}; {describe(OLD_NAME)}."


def notes_on(groups: list[Group], found: dict[str, Policy]) -> list[str]:
    kinds = (_unequal_agents(found), _near_misses(groups, found), _crawl_delays(groups, found))
    return [note for kind in kinds for note in islice(kind, _MOST_OF_A_KIND)]


def story_note(agent: str, path: str, line: int) -> str:
    return f"Line {line} asks {agent} to keep out of story addresses such as {path}, which makes this a blackout."
