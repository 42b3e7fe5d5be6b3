"""What a file asks of one agent."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from pipeline.model.agents import CRAWLER, SHORT_NAME, STORY_PATHS
from pipeline.model.terms import Basis, Status
from pipeline.robots.parse import Group, Rule
from pipeline.robots.patterns import is_site_wide, matches, normal_pattern, path_spellings

STRICTNESS = {Status.OPEN: 0, Status.PARTIAL: 1, Status.BLOCKED: 2}
WILDCARD = "*"
# Only a pattern that starts like a story path can match one, and few do.
_STORY_STARTS = frozenset(path[:length] for path in STORY_PATHS for length in range(len(path) + 1))


@dataclass(eq=False)
class Policy:
    """All the groups for one agent, merged. With none, everything is allowed."""

    groups: list[Group] = field(default_factory=list)  # each with this agent's lines alone, and its usable rules

    @cached_property
    def rules(self) -> list[Rule]:
        return [rule for group in self.groups for rule in group.rules if rule.value]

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

    @cached_property
    def status(self) -> Status:
        return Status.BLOCKED if self.site_wide else Status.PARTIAL if self.in_force else Status.OPEN

    @cached_property
    def rule_lines(self) -> list[int]:
        return [rule.line for rule in self.site_wide or self.in_force]

    def agent_lines_of(self, rule_lines: list[int]) -> list[int]:
        """The User-agent lines of the groups that hold these rules."""
        deciding = set(rule_lines)
        holding = (group for group in self.groups if any(rule.line in deciding for rule in group.rules))
        return [agent.line for group in holding for agent in group.agents]

    @property
    def exception_lines(self) -> list[int]:
        """Allow lines that let something through a site-wide Disallow."""
        if not self.site_wide:
            return []
        length = max(len(rule.value) for rule in self.site_wide)
        return [rule.line for rule in self.rules if rule.allow and len(rule.value) >= length]

    @cached_property
    def _story_rules(self) -> dict[str, Rule]:
        """The rule that decides each story path, where the status alone does not."""
        if self.status != Status.PARTIAL:
            return {}
        rules = [rule for rule in self.rules if rule.value.partition("*")[0].removesuffix("$") in _STORY_STARTS]
        return {path: rule for path in STORY_PATHS if (rule := _deciding_rule(rules, [path]))}

    @property
    def barred_stories(self) -> dict[str, int]:
        """The story paths that a partial policy disallows, each with the line that does."""
        return {path: rule.line for path, rule in self._story_rules.items() if not rule.allow}

    @property
    def story_allow_lines(self) -> list[int]:
        return [rule.line for rule in self._story_rules.values() if rule.allow]

    @property
    def allow_lines(self) -> list[int]:
        """The lines that let the agent in, where that bears on its status. An empty Disallow is one."""
        if not self.in_force:
            return [rule.line for group in self.groups for rule in group.rules if rule.allow or not rule.value]
        if not (allows := [rule for rule in self.rules if rule.allow]):
            return []
        disallowed = {rule.value for rule in self.rules if not rule.allow}
        shortest = min(map(len, disallowed))
        cancelling = [
            rule
            for rule in allows
            if rule.value in disallowed or (len(rule.value) >= shortest and is_site_wide(rule.value))
        ]
        return [rule.line for rule in cancelling] + self.exception_lines

    def deciding_rule(self, path: str) -> Rule | None:
        """The longest pattern that matches, and Allow on a tie. None means allowed."""
        return None if path == "/robots.txt" else _deciding_rule(self.rules, path_spellings(path))


def _deciding_rule(rules: list[Rule], spellings: Iterable[str]) -> Rule | None:
    matching = (rule for spelling in spellings for rule in rules if matches(rule.value, spelling))
    return max(matching, key=lambda rule: (len(rule.value), rule.allow, -rule.line), default=None)


def is_void(rule: Rule) -> bool:
    """Its pattern is no path, so it matches nothing. An empty one matches nothing on purpose."""
    return rule.value[:1] not in ("/", "*", "")


def _normal(rule: Rule) -> Rule:
    pattern = normal_pattern(rule.value)
    return rule if pattern == rule.value else rule._replace(value=pattern)


def _usable(rules: list[Rule]) -> list[Rule]:
    """With their patterns in normal form."""
    return [_normal(rule) for rule in rules if not is_void(rule)]


def policies(groups: list[Group], names: Collection[str]) -> dict[str, Policy]:
    """A policy for `*` and for each of `names` that has a group of its own."""
    wanted = {*names, WILDCARD, SHORT_NAME}
    found: dict[str, Policy] = {}
    for group in groups:
        named = [agent for agent in group.agents if agent.token in wanted]
        rules = _usable(group.rules) if named else []
        # Once a name, however often the group repeats it: else the work could grow with the square of the file.
        for token in {agent.token for agent in named}:
            own = Group([agent for agent in named if agent.token == token], rules)
            found.setdefault(token, Policy()).groups.append(own)
    if SHORT_NAME in found:
        found.setdefault(CRAWLER, found[SHORT_NAME])
    return found


def basis_for(agents: Collection[str], found: dict[str, Policy]) -> Basis:
    return Basis.NAMED if found.keys() & agents else Basis.WILDCARD if WILDCARD in found else Basis.NONE


def followed_by(agent: str, found: dict[str, Policy]) -> Policy:
    """The policy that a crawler of this name obeys: its own group, else `*`."""
    return found.get(agent) or found.get(WILDCARD) or Policy()
