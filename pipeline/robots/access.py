"""Whether each of the Archive's agents may fetch one path."""

from dataclasses import dataclass

from pipeline.model.agents import ARCHIVE_AGENTS
from pipeline.model.terms import Basis
from pipeline.robots.parse import parse, split_lines
from pipeline.robots.policy import WILDCARD, followed_by, policies


@dataclass(frozen=True, slots=True)
class Access:
    agent: str
    allowed: bool
    basis: Basis
    line: int | None  # None where no rule matches
    rule: str | None  # that line, as written
    agent_line: int | None  # the User-agent line that chose it


def access(body: bytes, path: str) -> list[Access]:
    lines = split_lines(body)
    found = policies(parse(lines), ARCHIVE_AGENTS)
    answers = []
    for agent in ARCHIVE_AGENTS:
        basis = Basis.NAMED if agent in found else Basis.WILDCARD if WILDCARD in found else Basis.NONE
        policy = followed_by(agent, found)
        if rule := policy.deciding_rule(path):
            chosen_by = max(name.line for group in policy.groups for name in group.agents if name.line < rule.line)
            answers.append(Access(agent, rule.allow, basis, rule.line, lines[rule.line - 1].strip(), chosen_by))
        else:
            answers.append(Access(agent, True, basis, None, None, None))
    return answers
