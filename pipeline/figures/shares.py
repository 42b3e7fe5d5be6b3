"""A mean of outlets' shares, with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from statistics import NormalDist, fmean
from typing import Self

_Z = NormalDist().inv_cdf(0.975)  # for 95%


@dataclass(frozen=True)
class Share:
    mean: float
    low: float
    high: float

    @classmethod
    def over(cls, shares: Sequence[float]) -> Self:
        """Wilson's interval, with each outlet as one trial.

        A share varies no more than a yes or no with the same mean, so this errs on the wide side. A bootstrap or a
        t interval would have no width where all outlets agree, and would call three of three certain.
        """
        mean, pull = round(fmean(shares), 6), _Z**2 / len(shares)  # rounded, so that 12.5% is never 12.50000001%
        centre = (mean + pull / 2) / (1 + pull)
        reach = sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
        return cls(mean, max(centre - reach, 0.0), min(centre + reach, 1.0))

    def minus(self, other: Self) -> "Share":
        """By Newcombe's method, which is for groups with no outlet in common."""
        gap = self.mean - other.mean
        below = hypot(self.mean - self.low, other.high - other.mean)
        above = hypot(self.high - self.mean, other.mean - other.low)
        return Share(gap, gap - below, gap + above)
