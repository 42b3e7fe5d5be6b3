"""Which captures the back-fill reads: each month's last, and the two neighbours at each edge."""

from collections.abc import Container, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from pipeline.archives.captures import Capture, between
from pipeline.history.reading import Agents, Reader
from pipeline.model.clock import month_start

# A firewalled site has a new challenge page in every capture, and reading them all would take hundreds of requests.
_MOST_BAD_IN_A_MONTH = 3
_MOST_BAD_AT_AN_EDGE = 8


class Copy(NamedTuple):
    at: datetime
    agents: Agents
    capture: Capture | None = None  # None for our own probe


def last_copy(captures: Sequence[Capture], reader: Reader) -> Copy | None:
    usable = filter(reader.is_usable, reversed(captures))
    for _, capture in zip(range(_MOST_BAD_IN_A_MONTH), usable, strict=False):
        if (agents := reader.agents(capture)) is not None:
            reader.keep(capture)
            return Copy(capture.at, agents, capture)
    return None


def monthly_copies(captures: Sequence[Capture], months: Container[datetime], reader: Reader) -> dict[datetime, Copy]:
    by_month = groupby(captures, lambda capture: month_start(capture.at))
    return {month: copy for month, some in by_month if month in months and (copy := last_copy(list(some), reader))}


def _middle_copy(captures: list[Capture], reader: Reader) -> Copy | None:
    for _ in range(_MOST_BAD_AT_AN_EDGE):
        if not (captures := list(filter(reader.is_usable, captures))):
            break
        middle = captures[len(captures) // 2]
        if (agents := reader.agents(middle)) is not None:
            return Copy(middle.at, agents, middle)
    return None


def _narrow(older: Copy, newer: Copy, captures: Sequence[Capture], reader: Reader) -> None:
    """Both halves are followed, since the copy in the middle may be like neither end."""
    inside = [capture for capture in captures if between(capture.at, older.at, newer.at)]
    if middle := _middle_copy(inside, reader):
        narrow_edges([older, middle, newer], inside, reader)
    else:
        for capture in filter(None, (older.capture, newer.capture)):
            reader.keep(capture)


def narrow_edges(copies: Sequence[Copy], captures: Sequence[Capture], reader: Reader) -> None:
    """Both are in ascending time."""
    for older, newer in pairwise(copies):
        if older.agents != newer.agents:
            _narrow(older, newer, captures, reader)
