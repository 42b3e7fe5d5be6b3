"""Outlets by state, by owner and by file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable

from pipeline.figures.counts import Counts
from pipeline.model.tables import Outlet

LEAST_FOR_A_SHARE = 10  # the roster is no representative sample, and 2 of 3 is no "67%"


def grouped(outlets: Iterable[Outlet], column: str) -> dict[str, list[Outlet]]:
    """Outlets with no value are left out."""
    groups = defaultdict(list)
    for outlet in outlets:
        if key := getattr(outlet, column):
            groups[key].append(outlet)
    return dict(groups)


def share(counts: Counts) -> float | None:
    return round(counts.blackout / counts.read, 2) if counts.read >= LEAST_FOR_A_SHARE else None


def identical_files(outlets: Iterable[Outlet]) -> list[list[Outlet]]:
    """Groups that serve the same bytes, the largest first."""
    known = (outlet for outlet in outlets if outlet.blackout is not None)
    shared = [group for group in grouped(known, "robots_sha256").values() if len(group) > 1]
    return sorted(shared, key=len, reverse=True)


def _of_the_majority(outlets: list[Outlet], fact: Callable[[Outlet], Hashable]) -> Outlet | None:
    usual = [value for value, count in Counter(map(fact, outlets)).most_common(1) if count * 2 > len(outlets)]
    return next((outlet for outlet in outlets if fact(outlet) in usual), None)


def odd_ones_out(chain: Iterable[Outlet]) -> list[tuple[Outlet, Outlet]] | None:
    """Each that differs from most of its chain, with one that does not. None if the chain has no majority."""
    known = [outlet for outlet in chain if outlet.blackout is not None]
    usual = _of_the_majority(known, lambda outlet: tuple(outlet.blackout_agents))
    if usual is None or len(known) < 3:
        return None
    shared = _of_the_majority(known, lambda outlet: outlet.robots_sha256)
    odd = [outlet for outlet in known if outlet.blackout_agents != usual.blackout_agents]
    odd += [o for o in known if shared and o.robots_sha256 != shared.robots_sha256 and o not in odd]
    return [(outlet, usual) for outlet in odd]
