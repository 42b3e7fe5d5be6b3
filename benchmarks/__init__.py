"""Each speed beside its baseline, measured in one run on loopback. docs/performance.md gives the method."""

from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    measured: str
    baseline: str
    result: str
    target: str
    met: bool
