"""What each fictional outlet did, and when. Times are in days before the newest run."""

import math
import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pipeline.demo import files
from pipeline.demo.files import EVERYONE, GENERAL, OLD_NAME, OPEN, SOME_PATHS, STORIES, WHOLE_SITE
from pipeline.demo.names import some_states, towns_and_titles
from pipeline.model.profiles import MODEL_LABELLED, Profile
from pipeline.model.terms import Failure

Decisions = list[tuple[float, int]]  # days ago and the new stance, oldest first
_UNREAD_STATE = "WY"  # so that the map has a state with nothing read


@dataclass(frozen=True)
class Chain:
    name: str
    share: float
    decisions: Decisions
    spread: int = 0  # days over which its outlets follow
    source: str = "invented"


CHAINS = (
    Chain("Quillfeather Media", 0.165, [(486, WHOLE_SITE)]),
    Chain("Tarnhelm Newspapers", 0.075, [(303, STORIES)]),
    Chain("Lanternfish Press Group", 0.065, []),
    Chain("Marrowgate Local", 0.06, [(655, OLD_NAME), (219, WHOLE_SITE)], source=MODEL_LABELLED),
    Chain("Oxbow & Pike Publishing", 0.045, [(420, WHOLE_SITE)], spread=400),
    Chain("Greywether Communications", 0.025, [(560, WHOLE_SITE), (17, GENERAL)]),
    Chain("Pennywhistle Community News", 0.02, [(3, WHOLE_SITE)]),
)


@dataclass
class Site:
    profile: Profile
    publisher: str
    style: int
    first_stance: int
    decisions: Decisions
    edited_every: int = 400  # days
    copied_every: int | None = 9  # days between past copies of its robots.txt
    down_for: float = -1  # days that it has been unreachable
    failure: tuple[int | None, Failure] = (None, Failure.TIMEOUT)
    last_captured: float = 0
    hidden: tuple[float, float] = field(default=(-1, -1))  # from and until

    def file(self, days_ago: float) -> bytes:
        stance = next((new for when, new in reversed(self.decisions) if when >= days_ago), self.first_stance)
        edition = (4000 + self.style * 37 - int(days_ago)) // self.edited_every
        return files.robots_txt(self.publisher, self.style, stance, edition)

    def is_hidden(self, days_ago: float) -> bool:
        return self.hidden[0] >= days_ago > self.hidden[1]


def days_before(newest: datetime, days: float) -> datetime:
    return newest - timedelta(seconds=round(days * 86_400))


def _own_decisions(chance: random.Random) -> Decisions:
    when = chance.triangular(1, 720, 150)
    stories: list[Decisions] = [
        [],
        [(when, WHOLE_SITE)],
        [(when + 500, OLD_NAME)],
        [(when, STORIES)],
        [(when, EVERYONE)],
        [(when, SOME_PATHS)],
        [(when + 200, WHOLE_SITE), (when + 90, GENERAL), (when, WHOLE_SITE)],
        [(when + 120, WHOLE_SITE), (when, GENERAL)],
    ]
    return chance.choices(stories, [76, 7, 8, 1.5, 0.7, 3, 1, 2])[0]


def _site(chance: random.Random, town: str, title: str, state: str, chain: Chain | None) -> Site:
    national = not chain and chance.random() < 0.09
    name = f"The {town.split()[0]} {title}" if national else f"{town} {title}"
    domain = f"{town}{title}.example".replace(" ", "").lower()
    place = (None, None, "national") if national else (town, state, "local")
    owner = (chain.name, chain.source) if chain else (None, None)
    profile = Profile(domain, f"www.{domain}", name, [], *place, *owner)
    if chain and chance.random() < 0.94:
        delay = chance.uniform(0, chain.spread)
        decisions = [(when - delay, stance) for when, stance in chain.decisions]
        return Site(profile, chain.name, CHAINS.index(chain) + 3, GENERAL, decisions)
    first_stance = OPEN if chance.random() < 0.1 else GENERAL
    return Site(profile, name, chance.randrange(100), first_stance, _own_decisions(chance), chance.randrange(300, 1500))


def _add_fortunes(chance: random.Random, site: Site) -> Site:
    site.copied_every = chance.choices([2, 9, 45, None], [40, 30, 12, 18])[0]
    if site.profile.state == _UNREAD_STATE or chance.random() < 0.045:
        site.down_for = math.inf if site.profile.state == _UNREAD_STATE else chance.choice([1, 8, 15, 60, math.inf])
        site.failure = chance.choice(
            [(None, Failure.TIMEOUT), (403, Failure.REFUSED), (404, Failure.NO_ROBOTS_FILE), (200, Failure.HTML_PAGE)]
        )
    if site.decisions and site.decisions[-1][1] == WHOLE_SITE:
        began = site.decisions[-1][0]
        if chance.random() < 0.45:
            site.last_captured = max(began + chance.uniform(-12, 20), 0)
        if chance.random() < 0.06:
            start = chance.uniform(0, min(began, 300))
            site.hidden = (start, chance.choice([-1, -1, start / 2]))
    return site


def invent(count: int, chance: random.Random) -> list[Site]:
    owners: list[Chain | None] = [chain for chain in CHAINS for _ in range(round(chain.share * count))]
    owners += [None] * (count - len(owners))
    facts = zip(owners, towns_and_titles(chance), some_states(chance, count), strict=False)
    return [_add_fortunes(chance, _site(chance, town, title, state, chain)) for chain, (town, title), state in facts]
