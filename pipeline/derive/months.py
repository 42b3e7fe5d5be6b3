"""Each outlet's history from its copies: a row for every month, and one for every spell of blackout."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.derive.copies import AGENT_BITS, Observed
from pipeline.derive.dates import WIDEST_BRACKET
from pipeline.derive.sorted_rows import as_table, ends, search_keys, starts, times
from pipeline.model.clock import FIRST_MONTH
from pipeline.model.tables import Month, Spell
from pipeline.model.terms import KnownBy


def _picked(column: "pd.Series[str] | pd.Series[pd.Timestamp]", positions: np.ndarray, known: np.ndarray) -> pa.Array:
    return pa.array(column).take(pa.array(positions, mask=~known))


def _stances(verdicts: pa.Table) -> np.ndarray:
    """A number for each verdict, equal where they agree on both lists of agents."""
    pairs = zip(verdicts["blackout_agents"].to_pylist(), verdicts["nieman_agents"].to_pylist(), strict=True)
    return pd.Categorical([repr(pair) for pair in pairs]).codes


def months(observed: Observed, domains: Sequence[str], now: datetime) -> pa.Table:
    copies = observed.where(observed.rows["copy"], "source", "sha256", "verdict")
    calendar = np.arange(np.datetime64(FIRST_MONTH.date(), "M"), np.datetime64(now.date(), "M") + 1)
    month, outlet = np.tile(calendar, len(domains)), np.repeat(np.arange(len(domains)), len(calendar))
    code = copies["domain"].cat.categories.get_indexer(pd.Index(domains))[outlet]

    # One row more, of no outlet, stands for "before the first copy" and for "after the last".
    codes = np.append(copies["domain"].cat.codes, -2)
    at = np.append(times(copies), np.datetime64(0, "ms"))
    stance = np.append(_stances(observed.verdicts)[copies["verdict"]], -1)
    after = np.searchsorted(search_keys(codes[:-1], at[:-1]), search_keys(code, month + 1))
    last = after - 1
    has_earlier = codes[last] == code
    by_copy = has_earlier & (at[last] >= month)
    agree = (codes[after] == code) & (stance[after] == stance[last])
    known = by_copy | (has_earlier & agree & (at[after] - at[last] <= np.timedelta64(WIDEST_BRACKET)))

    known_by = pa.array([KnownBy.NEIGHBOURS, KnownBy.COPY]).take(pa.array(by_copy.astype("int8"), mask=~known))
    judged = observed.verdicts.select(["robots_status", "blackout", "blackout_agents", "nieman_agents"])
    return as_table(
        Month,
        [
            pa.array(domains, pa.string()).take(outlet),
            pa.array(calendar.astype(str), pa.string()).take(np.tile(np.arange(len(calendar)), len(domains))),
            known_by,
            *(_picked(copies[name], last, known) for name in ("at", "source", "sha256")),
            *judged.take(_picked(copies["verdict"], last, known)).columns,
        ],
    )


def _spells_of(copies: pd.DataFrame, agent: str) -> pa.Table:
    shut = (copies["agents"] & AGENT_BITS[agent] > 0).to_numpy()
    first, last = (edge[shut[edge]] for edge in (find(copies.assign(shut=shut), "shut") for find in (starts, ends)))
    always = np.ones(len(first), bool)
    has_earlier, has_ended = ~np.isin(first, starts(copies)), ~np.isin(last, ends(copies))
    edges = ((first - 1, has_earlier), (first, always), (last, has_ended), (last + 1, has_ended), (last, always))
    moments = [_picked(copies["at"], *edge) for edge in edges]
    return as_table(Spell, [copies["domain"].take(first), pa.repeat(agent, len(first)), *moments])


def spells(observed: Observed, domains: Sequence[str]) -> pa.Table:
    copies = observed.where(observed.rows["copy"] & observed.rows["domain"].isin(domains), "agents")
    found = pa.concat_tables([_spells_of(copies, agent) for agent in AGENT_BITS])
    return found.sort_by([(name, "ascending") for name in ("domain", "began_by", "agent")])
