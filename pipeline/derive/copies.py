"""Which observations are files, and which of those are copies that may date a blackout or make a change."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.derive.sorted_rows import in_order, starts, times, values
from pipeline.model.addresses import registrable_domain
from pipeline.model.agents import CRAWLER, OLD_NAME
from pipeline.model.columns import lists_holding
from pipeline.model.terms import Basis, CopySource

COLUMNS = ["domain", "at", "source", "url", "sha256", "failure_reason", "recorded_at"]
BLANK_BELIEVED_AFTER = timedelta(days=6)
AGENT_BITS = {CRAWLER: 1, OLD_NAME: 2}
_HOST = (
    r"(?i)^(?:https://web\.archive\.org/web/\d+id_/)?https?://(?:www\.)?(?P<host>[^/?#]+?)\.?(?::80|:443)?(?:[/?#]|$)"
)


@dataclass(frozen=True)
class Observed:
    """`rows` are sorted by domain and time, and have these columns beside the log's:

    verdict: a row of `verdicts`, or -1     agents: `AGENT_BITS` of those shut out
    own: our own probe                      read: it gave a file
    doubted: blank, and not yet believed    moved_to: the host, if on another registrable domain
    unowned: moved, and names no agent      copy: read, and neither doubted nor unowned
    """

    rows: pd.DataFrame
    verdicts: pa.Table

    def where(self, mask: "pd.Series[bool] | np.ndarray", *names: str) -> pd.DataFrame:
        """Only the columns that are needed, since years of rows are large."""
        return self.rows.loc[mask, ["domain", "at", *names]]


def _by_row(facts: pa.ChunkedArray, position: np.ndarray) -> np.ndarray:
    """Position -1 means no verdict, and picks the False that is appended."""
    picked: np.ndarray = np.append(facts.fill_null(False).to_numpy(), False)[position]
    return picked


def _agent_bits(verdicts: pa.Table) -> np.ndarray:
    bits = sum(lists_holding(verdicts["blackout_agents"], agent) * bit for agent, bit in AGENT_BITS.items())
    return np.append(bits, 0).astype("int8")


def _categories(column: "pd.Series[str]") -> pa.Array:
    return pa.array(column.cat.categories, pa.string())


def _on_another_host(rows: pd.DataFrame) -> np.ndarray:
    hosts = pc.utf8_lower(pc.struct_field(pc.extract_regex(_categories(rows["url"]), _HOST), "host"))
    domain_of_url = pc.index_in(hosts, _categories(rows["domain"])).fill_null(-1).to_numpy()
    differs: np.ndarray = domain_of_url[rows["url"].cat.codes] != rows["domain"].cat.codes.to_numpy()
    return differs


def _host_if_moved(domain: str, url: str) -> str | None:
    host = url.partition("://")[2].partition("/")[0].partition("?")[0].partition(":")[0].lower()
    return host if host and (registrable_domain(host) or host) != (registrable_domain(domain) or domain) else None


def _moved_to(rows: pd.DataFrame, elsewhere: np.ndarray) -> Any:
    positions = np.flatnonzero(elsewhere)
    pairs = list(values(rows, positions, "domain", "url"))
    hosts = {pair: _host_if_moved(*pair) for pair in set(pairs)}
    found = pd.Categorical([hosts[pair] for pair in pairs], categories=sorted(set(filter(None, hosts.values()))))
    codes = np.full(len(rows), -1, found.codes.dtype)
    codes[positions] = found.codes
    return pd.Categorical.from_codes(codes, found.categories)


def _doubts(files: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which blank files are not yet believed, and which of those came after a file that was not blank."""
    run_starts, at = starts(files, "blank"), times(files)
    run_start = np.repeat(run_starts, np.diff(run_starts, append=len(files)))
    doubted = files["blank"].to_numpy() & (at - at[run_start] < np.timedelta64(BLANK_BELIEVED_AFTER))
    is_first = np.zeros(len(files), bool)
    is_first[starts(files)] = True
    return doubted, doubted & ~is_first[run_start]


def _without_non_evidence(observations: pd.DataFrame, verdicts: pa.Table) -> pd.DataFrame:
    rows = observations.drop(columns="recorded_at")
    of_body = pc.index_in(_categories(rows["sha256"]), verdicts["sha256"]).fill_null(-1).to_numpy()
    rows["verdict"] = np.append(of_body, -1).astype("int32")[rows["sha256"].cat.codes]
    rows.loc[rows["failure_reason"].notna(), "verdict"] = -1
    rows["elsewhere"] = _on_another_host(rows)
    lost_body = (rows["verdict"] < 0) & rows["failure_reason"].isna()  # it proves nothing, and `verify` names it
    other_hosts_capture = rows["elsewhere"] & (rows["source"] == CopySource.WAYBACK)  # such as www2.
    return in_order(rows, keep=~(lost_body | other_hosts_capture))


def observe(observations: pd.DataFrame, verdicts: pa.Table) -> Observed:
    rows = _without_non_evidence(observations, verdicts)
    position, own = rows["verdict"].to_numpy(), (rows["source"] == CopySource.LIVE).to_numpy()
    is_file = _by_row(verdicts["failure_reason"].is_null(), position)
    rows["blank"] = _by_row(verdicts["blank"], position)
    doubted, blank_failure = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    doubted[is_file], blank_failure[is_file] = _doubts(rows.loc[is_file, ["domain", "at", "blank"]])
    read = is_file & ~blank_failure
    moved_to = _moved_to(rows, rows.pop("elsewhere").to_numpy() & own & read)
    unowned = (moved_to.codes >= 0) & ~_by_row(pc.equal(verdicts["basis"], Basis.NAMED), position)
    flags = {"own": own, "read": read, "doubted": doubted, "unowned": unowned, "copy": read & ~doubted & ~unowned}
    return Observed(rows.assign(agents=_agent_bits(verdicts)[position], moved_to=moved_to, **flags), verdicts)
