"""Believable outlets that do not exist."""

import random
from collections.abc import Iterator
from functools import cache
from itertools import product

from pipeline.model import counties, states

_SIDES = ("", "North ", "South ", "East ", "West ", "New ", "Port ", "Mount ")
_STEMS = """Alder Bracken Cinder Dunnock Ember Fallow Gorse Heron Ivel Juniper Kestrel Lark Marrow Nettle Osier Plover
    Quill Rook Sedge Sorrel Tarn Teasel Thistle Umber Vetch Wren Yarrow""".split()  # noqa: SIM905
_ENDINGS = ("wick", "mere", "holt", "stead", "combe", "garth", " Landing", " Crossing", " Gap", " Ferry", " Forks")
_TITLES = """Advocate Beacon Bulletin Chronicle Courier Dispatch Examiner Gazette Herald Journal Ledger Observer Record
    Register Sentinel Tribune""".split()  # noqa: SIM905
_LARGE = {"CA": 9, "TX": 8, "NY": 7, "FL": 7, "OH": 6, "PA": 5, "IL": 5, "MI": 5, "NC": 4, "WI": 4, "GA": 3, "NJ": 3}
_SMALL = ("AK", "DC", "DE", "HI", "ND", "RI", "SD", "VT", "WY")
_TERRITORIES = ("AS", "GU", "MP", "PR", "VI")


def towns_and_titles(chance: random.Random) -> Iterator[tuple[str, str]]:
    """Each pair once. Plain town names come first."""
    for side in _SIDES:
        pairs = [(side + stem + ending, title) for stem, ending, title in product(_STEMS, _ENDINGS, _TITLES)]
        yield from chance.sample(pairs, len(pairs))


def some_states(chance: random.Random, count: int) -> list[str]:
    codes = [code for code in states.NAMES if code not in _TERRITORIES]
    return chance.choices(codes, [_LARGE.get(code, 0.45 if code in _SMALL else 1.8) for code in codes], k=count)


@cache
def some_counties(state: str) -> list[str]:
    """FIPS codes of every fourth county, so that some have several outlets."""
    return [fips for fips in counties.names() if counties.state_of(fips) == state][::4]
