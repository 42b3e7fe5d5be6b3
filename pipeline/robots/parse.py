"""robots.txt into groups, keeping line numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_BYTES = 2 * 1024 * 1024

_BLANKS = " \t\v\f"
AGENT_KEYS = frozenset({"user-agent", "useragent", "user agent"})
_RULE_KEYS = frozenset({"allow", "disallow", "dissallow", "disalow"})
# These change no verdict, but show that the text is a robots.txt.
_OTHER_KEYS = frozenset(
    {"sitemap", "site-map", "host", "clean-param", "noindex", "request-rate", "visit-time", "content-signal"}
)
_DIRECTIVES = AGENT_KEYS | _RULE_KEYS | _OTHER_KEYS | {"crawl-delay"}
_TWO_WORDS = re.compile(r"([^ \t:]++)[ \t]++([^ \t]++)")
_TOKEN = re.compile(r"\*(?![^ \t])|[A-Za-z0-9._-]*")


class AgentLine(NamedTuple):
    line: int
    token: str  # lower case
    value: str


class Rule(NamedTuple):
    line: int
    allow: bool
    value: str


@dataclass(slots=True)
class Group:
    agents: list[AgentLine] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    delay_line: int | None = None


def split_lines(body: bytes) -> list[str]:
    """Not str.splitlines, which also breaks at form feeds and Unicode separators."""
    text = body.decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def statements_in(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Number, key and value of each line that is more than a comment. The key is empty where it is no directive."""
    for number, written in enumerate(lines, 1):
        if line := written.partition("#")[0].strip(_BLANKS):
            key, colon, value = line.partition(":")
            key = key.rstrip(_BLANKS).lower()
            if colon and key in _DIRECTIVES:
                yield number, key, value.lstrip(_BLANKS)
            # The colon is missing. One further on is part of the value, as in "Sitemap https://...".
            elif (words := _TWO_WORDS.fullmatch(line)) and (key := words[1].lower()) in _DIRECTIVES:
                yield number, key, words[2]
            else:
                yield number, "", ""


def _token(value: str) -> str:
    found = _TOKEN.match(value)
    return found[0].lower() if found else ""


def parse(lines: list[str]) -> list[Group]:
    groups: list[Group] = []
    group = Group()  # takes any rules above the first User-agent line, and is dropped
    naming = False
    for number, key, value in statements_in(lines):
        if key in _RULE_KEYS:
            group.rules.append(Rule(number, key == "allow", value))
            naming = False
        elif key in AGENT_KEYS:
            if not naming:
                group, naming = Group(), True
                groups.append(group)
            group.agents.append(AgentLine(number, _token(value), value))
        elif key == "crawl-delay":
            # Google reads on through this line. The Archive's Heritrix ends the run of names, and so do we.
            group.delay_line = group.delay_line or number
            naming = False
    return groups
