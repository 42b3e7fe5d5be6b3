"""What a file asks of one agent."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from pipeline.robots.parse import Group, Rule
from pipeline.robots.patterns import is_site_wide, matches, normal_pattern, path_spellings

OPEN, PARTIAL, BLOCKED = "open", "partial", "blocked"
STRICTNESS = {OPEN: 0, PARTIAL: 1, BLOCKED: 2}
WILDCARD = "*"


@dataclass
class Policy:
    """All the groups for one agent, merged. With none, everything is allowed."""

    agent_lines: list[int] = field(default_factory=list)
    written: list[Rule] = field(default_factory=list)

    @cached_property
    def rules(self) -> list[Rule]:
        """The rules that can match something, with their patterns in normal form."""
        usable = (rule for rule in self.written if rule.value.startswith(("/", "*")))
        return [Rule(line, allow, normal_pattern(value)) for line, allow, value in usable]

    @cached_property
    def in_force(self) -> list[Rule]:
        allowed = {rule.value for rule in self.rules if rule.allow}
        widest = max((len(pattern) for pattern in allowed if is_site_wide(pattern)), default=0)
        return [
            rule for rule in self.rules if not rule.allow and rule.value not in allowed and len(rule.value) > widest
        ]

    @cached_property
    def site_wide(self) -> list[Rule]:
        return [rule for rule in self.in_force if is_site_wide(rule.value)]

    @property
    def status(self) -> str:
        return BLOCKED if self.site_wide else PARTIAL if self.in_force else OPEN

    @property
    def rule_lines(self) -> list[int]:
        return [rule.line for rule in self.site_wide or self.in_force]

    @property
    def exception_lines(self) -> list[int]:
        """Allow lines that let something through a site-wide Disallow."""
        if not self.site_wide:
            return []
        length = max(len(rule.value) for rule in self.site_wide)
        return [rule.line for rule in self.rules if rule.allow and len(rule.value) >= length]

    def deciding_rule(self, path: str) -> Rule | None:
        """The longest pattern that matches, and Allow on a tie. None means allowed."""
        if path == "/robots.txt":
            return None
        spellings = path_spellings(path)
        matching = (rule for spelling in spellings for rule in self.rules if matches(rule.value, spelling))
        return max(matching, key=lambda rule: (len(rule.value), rule.allow, -rule.line), default=None)


def policies(groups: list[Group], names: Collection[str]) -> dict[str, Policy]:
    """A policy for `*` and for each of `names` that has a group of its own."""
    wanted = {*names, WILDCARD}
    found: dict[str, Policy] = {}
    for group in groups:
        named = [agent for agent in group.agents if agent.token in wanted]
        for agent in named:
            found.setdefault(agent.token, Policy()).agent_lines.append(agent.line)
        # Once a name, however often the group repeats it: else the work could grow with the square of the file.
        for token in {agent.token for agent in named}:
            found[token].written += group.rules
    return found


def followed_by(agent: str, found: dict[str, Policy]) -> Policy:
    """The policy that a crawler of this name obeys: its own group, else `*`."""
    return found.get(agent) or found.get(WILDCARD) or Policy()
