"""Two months side by side. Only outlets that are known in both are counted."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.months import finished, grid_of, split


class Course(StrEnum):
    """What an outlet did from one month to the other. These are the values of `show` in a URL."""

    BEGAN = "began"
    LIFTED = "lifted"
    STAYED = "stayed"  # in blackout
    NEITHER = "neither"
    UNKNOWN = "unknown"  # in either month


_COURSES = list(Course)


@dataclass(frozen=True)
class Shift:
    """How many outlets took each course."""

    began: int
    lifted: int
    stayed: int
    neither: int
    unknown: int

    @property
    def compared(self) -> int:
        return self.began + self.lifted + self.stayed + self.neither

    @property
    def before(self) -> int:
        return self.lifted + self.stayed

    @property
    def after(self) -> int:
        return self.began + self.stayed

    def of(self, course: Course) -> int:
        number: int = getattr(self, course)
        return number


@dataclass(frozen=True)
class Part:
    """The outlets of one owner, or of one state."""

    key: str | None
    positions: np.ndarray
    shift: Shift


class TwoMonths:
    def __init__(self, tables: IndexedTables, filters: Filters, months: tuple[str, str], crawler_only: bool) -> None:
        self.months, self.crawler_only = months, crawler_only
        grid, self._positions = grid_of(tables), finished(tables, filters)
        columns = np.array([grid.months.index(month) for month in months])
        before, after = grid.shut(crawler_only)[:, columns].T
        known = np.logical_and(*grid.known[:, columns].T)
        tests = [known & test for test in (~before & after, before & ~after, before & after, ~before & ~after)]
        self._courses = np.select(tests, list(range(len(tests))), _COURSES.index(Course.UNKNOWN)).astype("int8")

        compared = np.ix_(self._positions[known[self._positions]], columns)
        self.shift = self._shift(self._positions)
        self.crawler: list[int] = grid.crawler[compared].sum(axis=0).tolist()  # in each month
        self.by_neighbours = int(grid.by_neighbours[compared].any(axis=1).sum())
        self.witnessed = int(grid.witnessed[compared].any(axis=1).sum())
        self.unfinished = len(tables.positions(filters)) - len(self._positions)

    def _shift(self, positions: np.ndarray) -> Shift:
        return Shift(*np.bincount(self._courses[positions], minlength=len(Course)).tolist())

    def course(self, position: int) -> Course:
        return _COURSES[int(self._courses[position])]

    def positions(self, courses: Collection[Course]) -> list[int]:
        """Course by course, each in the roster's order."""
        own = self._courses[self._positions]
        return [at for course in courses for at in self._positions[own == _COURSES.index(course)].tolist()]

    def parts(self, tables: IndexedTables, column: str) -> list[Part]:
        """Those with the most changes first, and outlets with no value last."""
        groups = split(tables, self._positions, column)
        parts = [Part(key, positions, self._shift(positions)) for key, positions in groups.items()]
        return sorted(parts, key=lambda p: (p.key is None, -p.shift.began - p.shift.lifted, -p.shift.stayed, p.key))


def two_months(tables: IndexedTables, filters: Filters, months: tuple[str, str], crawler_only: bool) -> TwoMonths:
    key = ("two months", filters, months, crawler_only)
    return tables.remember(key, lambda: TwoMonths(tables, filters, months, crawler_only))
