"""Outlets by state, by owner and by file."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median_low

from pipeline.figures.counts import Counts
from pipeline.model.tables import Outlet
from pipeline.wording import formats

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


def of_tracked(counts: Counts) -> str:
    if not counts.outlets:
        return "None tracked"
    if not counts.read:
        return f"{counts.outlets:,} tracked, none read"
    return f"{counts.blackout:,} of {counts.outlets:,} tracked" + f", {counts.unknown:,} not read" * bool(
        counts.unknown
    )


def left_aside(counts: Counts, lack: str) -> str:
    dark = f", {counts.blackout:,} of them known to be in blackout" if counts.read else ""
    return f"Not drawn, for having {lack}: {formats.count(counts.outlets, 'outlet')}{dark}." if counts.outlets else ""


def when_begun(outlets: Iterable[Outlet]) -> str | None:
    """From the copies alone, so each date is one by which it is known to have begun."""
    dates = sorted(outlet.blackout_by.date() for outlet in outlets if outlet.blackout_by)
    if not dates:
        return None
    if dates[0] == dates[-1]:
        return f"By {formats.day(dates[0])}"
    return f"First by {formats.day(dates[0])}, half by {formats.day(median_low(dates))}"


def identical_files(outlets: Iterable[Outlet]) -> list[list[Outlet]]:
    """Groups that serve the same bytes, the largest first."""
    known = (outlet for outlet in outlets if outlet.blackout is not None)
    return sorted(
        (group for group in grouped(known, "robots_sha256").values() if len(group) > 1), key=len, reverse=True
    )


def _stance(outlet: Outlet) -> str:
    return f"shuts out {' and '.join(outlet.blackout_agents)}" if outlet.blackout else "has no blackout"


def _majority(values: list[str | None]) -> str | None:
    return next((value for value, count in Counter(values).most_common(1) if count * 2 > len(values)), None)


def odd_ones_out(chain: Iterable[Outlet]) -> list[tuple[Outlet, str]] | None:
    """Those that differ from most of their chain, and how. None if the chain has no majority to differ from."""
    known = [outlet for outlet in chain if outlet.blackout is not None]
    stance, file = _majority([_stance(o) for o in known]), _majority([o.robots_sha256 for o in known])
    if stance is None or len(known) < 3:
        return None
    by_stance = [(o, f"It {_stance(o)}, while most of the chain {stance}") for o in known if _stance(o) != stance]
    by_file = [o for o in known if _stance(o) == stance and file and o.robots_sha256 != file]
    return by_stance + [(outlet, "Same stance, but not the chain’s usual file") for outlet in by_file]
