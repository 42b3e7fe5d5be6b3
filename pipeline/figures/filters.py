"""One set of filters for the pages, the API and `export`."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self
from unicodedata import combining, normalize
from urllib.parse import urlencode

from pipeline.model import states
from pipeline.model.agents import ALL_AGENTS, ARCHIVE_AGENTS
from pipeline.model.errors import InputError
from pipeline.model.tables import Outlet
from pipeline.model.terms import Status

UNKNOWN = "unknown"
_BLACKOUT = {True: "true", False: "false", None: UNKNOWN}
_OTHER_SPELLINGS = {"1": "true", "yes": "true", "0": "false", "no": "false", "null": UNKNOWN}


def choices(owners: Collection[str]) -> dict[str, list[str]]:
    """The valid values of each filter but the search."""
    return {
        "blackout": list(_BLACKOUT.values()),
        "status": list(Status),
        "agent": list(ALL_AGENTS),
        "state": [*states.NAMES, UNKNOWN],
        "owner": list(dict.fromkeys([*sorted(owners, key=str.casefold), UNKNOWN])),
        "scope": ["local", "national", UNKNOWN],
    }


def folded(text: str) -> str:
    """So that "opinion" finds La Opinión, and a typed apostrophe finds a curly one."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in normalize("NFKD", text.casefold().replace("’", "'")) if not combining(c))


def searchable(outlet: Outlet) -> str:
    facts = (
        outlet.name,
        outlet.domain,
        *outlet.other_names,
        outlet.city,
        states.NAMES.get(outlet.state or ""),
        outlet.owner,
    )
    return folded(" ".join(filter(None, facts)))


def _search_words(query: str) -> list[str]:
    """A pasted address finds its outlet."""
    found = [word.partition("://")[2].partition("/")[0] or word for word in folded(query).split()]
    return [word.removeprefix("www.") for word in found]


def _valid_value(name: str, typed: str, valid: list[str]) -> str:
    if typed in valid:
        return typed
    value = typed.strip().casefold()
    if name == "state":
        value = (states.postal_code(value) or value).casefold()
    elif name == "blackout":
        value = _OTHER_SPELLINGS.get(value, value)
    if match := next((choice for choice in valid if choice.casefold() == value), None):
        return match
    raise InputError(f"{name} cannot be {typed[:80]!r}. Valid values: {', '.join(valid)}")


def _shuts_out(outlet: Outlet, agent: str) -> bool:
    if agent in ARCHIVE_AGENTS:
        return agent in outlet.blackout_agents
    return outlet.blackout is not None and agent in outlet.nieman_agents


@dataclass(frozen=True)
class Filters:
    """An outlet must pass every filter, by any one of its values."""

    blackout: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    agent: tuple[str, ...] = ()
    state: tuple[str, ...] = ()
    owner: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()
    q: str = ""

    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]], owners: Collection[str]) -> Self:
        valid = choices(owners)
        chosen: dict[str, dict[str, None]] = {name: {} for name in valid}
        query = ""
        for name, text in pairs:
            if name == "q":
                query = text.strip()
            elif name not in valid:
                raise InputError(f"there is no filter {name[:80]!r}. Valid filters: {', '.join(NAMES)}")
            else:
                typed = [text] if name == "owner" else text.split(",")  # an owner's name may hold a comma
                chosen[name] |= {_valid_value(name, value, valid[name]): None for value in typed if value.strip()}
        return cls(**{name: tuple(values) for name, values in chosen.items()}, q=query)

    def __bool__(self) -> bool:
        return bool(self.pairs)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        listed = [(name, value) for name in NAMES if name != "q" for value in getattr(self, name)]
        return [*listed, ("q", self.q)] if self.q else listed

    @property
    def query(self) -> str:
        return f"?{urlencode(self.pairs)}" if self else ""

    def positions(self, outlets: Sequence[Outlet], texts: Callable[[], Sequence[str]]) -> list[int]:
        """`texts` gives `searchable` of each outlet, and is called only for a search."""
        tests: dict[str, Callable[[Outlet], bool]] = {
            "state": lambda outlet: (outlet.state or UNKNOWN) in self.state,
            "owner": lambda outlet: (outlet.owner or UNKNOWN) in self.owner,
            "status": lambda outlet: outlet.robots_status in self.status,
            "blackout": lambda outlet: _BLACKOUT[outlet.blackout] in self.blackout,
            "scope": lambda outlet: (outlet.scope or UNKNOWN) in self.scope,
            "agent": lambda outlet: any(_shuts_out(outlet, agent) for agent in self.agent),
        }
        kept = list(range(len(outlets)))
        for name, passes in tests.items():
            if getattr(self, name):
                kept = [position for position in kept if passes(outlets[position])]
        for word in dict.fromkeys(_search_words(self.q)):
            searched = texts()
            kept = [position for position in kept if word in searched[position]]
        return kept


NAMES = tuple(field.name for field in fields(Filters))
