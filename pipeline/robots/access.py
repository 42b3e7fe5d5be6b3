"""Whether each of the Archive's agents may fetch one path."""

from dataclasses import dataclass, replace

from pipeline.model.agents import ARCHIVE_AGENTS
from pipeline.model.terms import Basis
from pipeline.robots.parse import parse, split_lines
from pipeline.robots.policy import basis_for, followed_by, policies


@dataclass(frozen=True, slots=True)
class Access:
    agent: str
    allowed: bool
    basis: Basis
    line: int | None = None  # None where no rule matches
    rule: str | None = None  # that line, as written
    agent_line: int | None = None  # the User-agent line that chose it


def access(body: bytes, path: str) -> list[Access]:
    lines = split_lines(body)
    found = policies(parse(lines).groups, ARCHIVE_AGENTS)
    answers = []
    for agent in ARCHIVE_AGENTS:
        answer = Access(agent, allowed=True, basis=basis_for([agent], found))
        policy = followed_by(agent, found)
        if rule := policy.deciding_rule(path):
            written, chosen_by = lines[rule.line - 1].strip(), policy.agent_lines_of([rule.line])[-1]
            answer = replace(answer, allowed=rule.allow, line=rule.line, rule=written, agent_line=chosen_by)
        answers.append(answer)
    return answers
