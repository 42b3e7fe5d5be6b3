"""Counts by month. They use only outlets whose back-fill is finished: the others' months lean towards blackouts."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.derive.weeks import BackFill, back_fill
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.model.agents import CRAWLER
from pipeline.model.columns import lists_holding, plain_values
from pipeline.model.tables import Month
from pipeline.model.terms import CopySource, KnownBy

_NEARLY_ALL = 0.9
_MOST_OWNERS = 8


class Grid:
    """The months table as arrays, with a row for each of the roster's outlets and a column for each month.

    The table has every month of every outlet, in the roster's order, so its columns need only be folded.
    """

    def __init__(self, tables: IndexedTables) -> None:
        self._table, outlets = tables.tables.months, tables.outlets
        self.months: list[str] = self._table["month"].slice(0, len(self._table) // max(len(outlets), 1)).to_pylist()

        def shaped(flags: pa.ChunkedArray) -> np.ndarray:
            grid: np.ndarray = flags.fill_null(False).to_numpy().reshape(len(outlets), len(self.months))
            return grid

        self.done = np.array([outlet.history_done for outlet in outlets], bool)
        self.back_fill = back_fill(outlets, tables.tables.runs)
        self.known, self.blackout = shaped(self._table["known_by"].is_valid()), shaped(self._table["blackout"])
        self.crawler = lists_holding(self._table["blackout_agents"], CRAWLER).reshape(self.known.shape)
        self.by_neighbours = shaped(pc.equal(self._table["known_by"], KnownBy.NEIGHBOURS))
        self.witnessed = shaped(pc.not_equal(self._table["source"], CopySource.LIVE))

    def shut(self, crawler_only: bool) -> np.ndarray:
        return self.crawler if crawler_only else self.blackout

    def values(self, column: str, positions: np.ndarray, month: str) -> list[Any]:
        return plain_values(self._table[column].take(positions * len(self.months) + self.months.index(month)))

    def row(self, position: int, month: str) -> Month:
        at = position * len(self.months) + self.months.index(month)
        return Month(*(column[at].as_py() for column in self._table.columns))


def grid_of(tables: IndexedTables) -> Grid:
    return tables.remember("months grid", lambda: Grid(tables))


def finished(tables: IndexedTables, filters: Filters) -> np.ndarray:
    """The positions of the chosen outlets whose back-fill is finished."""
    chosen = np.array(tables.positions(filters), int)
    done: np.ndarray = chosen[grid_of(tables).done[chosen]]
    return done


def split(tables: IndexedTables, positions: np.ndarray, column: str) -> dict[str | None, np.ndarray]:
    """Those positions by their outlets' value in `column`, which may be None."""

    def coded() -> tuple[list[str | None], np.ndarray]:
        values = pa.array([getattr(outlet, column) for outlet in tables.outlets], pa.string())
        encoded = values.dictionary_encode(null_encoding="encode")
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()

    names, codes = tables.remember(("codes", column), coded)
    ordered = positions[np.argsort(codes[positions], kind="stable")]
    present, firsts = np.unique(codes[ordered], return_index=True)
    return {names[code]: group for code, group in zip(present, np.split(ordered, firsts)[1:], strict=True)}


@dataclass(frozen=True)
class Tally:
    """Some outlets in one month."""

    month: str
    outlets: int
    known: int
    blackout: int
    crawler: int
    by_neighbours: int
    witnessed: int

    @property
    def unknown(self) -> int:
        return self.outlets - self.known

    def shut(self, crawler_only: bool) -> int:
        return self.crawler if crawler_only else self.blackout


def tallies(grid: Grid, positions: np.ndarray) -> list[Tally]:
    flags = (grid.known, grid.blackout, grid.crawler, grid.by_neighbours, grid.witnessed)
    sums = zip(grid.months, *(np.count_nonzero(each[positions], axis=0).tolist() for each in flags), strict=True)
    return [Tally(month, len(positions), *counts) for month, *counts in sums]


@dataclass(frozen=True)
class Step:
    """Why the count differs from the month before's. Only the first two are decisions of outlets."""

    began: int
    lifted: int
    came_into_view: int  # in blackout, after an unknown month
    went_out_of_view: int
    compared: int  # known in both months


def _steps(grid: Grid, positions: np.ndarray, crawler_only: bool) -> dict[str, Step]:
    known, shut = grid.known[positions], grid.shut(crawler_only)[positions]
    clear, before, after = known & ~shut, np.s_[:, :-1], np.s_[:, 1:]
    moves = ((clear, shut), (shut, clear), (~known, shut), (shut, ~known), (known, known))
    counts = [np.count_nonzero(old[before] & new[after], axis=0).tolist() for old, new in moves]
    return {month: Step(*numbers) for month, *numbers in zip(grid.months[1:], *counts, strict=True)}


@dataclass(frozen=True)
class Series:
    crawler_only: bool
    chosen: int  # by the filters, finished or not
    finished: int
    back_fill: BackFill  # of the whole roster
    months: list[Tally]
    steps: dict[str, Step]  # for every month but the first

    @classmethod
    def of(cls, tables: IndexedTables, filters: Filters, crawler_only: bool) -> Self:
        grid, positions = grid_of(tables), finished(tables, filters)
        return cls(
            crawler_only=crawler_only,
            chosen=len(tables.positions(filters)),
            finished=len(positions),
            back_fill=grid.back_fill,
            months=tallies(grid, positions),
            steps=_steps(grid, positions, crawler_only),
        )

    @property
    def latest(self) -> Tally | None:
        """The month to quote. Until a month's first run has finished, the one before says more."""
        last_two = [tally for tally in self.months if tally.known][-2:]
        return next((t for t in reversed(last_two) if t.known >= _NEARLY_ALL * last_two[0].known), None)


def series_among(tables: IndexedTables, filters: Filters, crawler_only: bool) -> Series:
    return tables.remember(("months", filters, crawler_only), lambda: Series.of(tables, filters, crawler_only))


@dataclass(frozen=True)
class ByOwner:
    """Each part is the positions of some outlets, and together they are all the finished ones."""

    chains: dict[str, np.ndarray]  # the largest first
    other_chains: np.ndarray
    unknown: np.ndarray


def by_owner(tables: IndexedTables, filters: Filters) -> ByOwner:
    groups, nobody = split(tables, finished(tables, filters), "owner"), np.array([], int)
    ranked = sorted(filter(None, groups), key=lambda owner: (-len(groups[owner]), owner))
    return ByOwner(
        chains={owner: groups[owner] for owner in ranked[:_MOST_OWNERS]},
        other_chains=np.concatenate([nobody, *(groups[owner] for owner in ranked[_MOST_OWNERS:])]),
        unknown=groups.get(None, nobody),
    )
