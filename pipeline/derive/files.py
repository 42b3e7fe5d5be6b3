"""What the copies of robots.txt say: each outlet's latest state, its brackets, versions and changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.derive.sorted_rows import Bracket, brackets, ends, in_order, latest, starts, turns, values
from pipeline.model.agents import CRAWLER
from pipeline.model.columns import from_arrow, schema
from pipeline.model.tables import Change, Version
from pipeline.model.terms import ChangeKind, CopySource, Failure, Topic
from pipeline.model.verdict import Verdict

COLUMNS = ["domain", "at", "source", "url", "sha256", "failure_reason"]
_TARGETS = (Topic.BLACKOUT_START, Topic.CRAWLER_START)


@dataclass(frozen=True, slots=True)
class Check:
    at: datetime
    failure_reason: Failure | None
    fail_streak: int


@dataclass(frozen=True, slots=True)
class Reading:
    at: datetime
    url: str
    sha256: str
    verdict: Verdict


@dataclass(frozen=True)
class Files:
    checks: dict[str, Check]
    readings: dict[str, Reading]
    brackets: dict[str, dict[str, Bracket]]  # by target and domain, from every copy
    own_brackets: dict[str, dict[str, Bracket]]  # the same from our own probes alone
    changes: list[Change]
    versions: pa.Table


def _with_verdicts(rows: pd.DataFrame, verdicts: pa.Table) -> pd.DataFrame:
    """Adds `verdict` (a row of `verdicts`), `read`, `status` and a flag for each target."""
    hashes = pa.array(rows["sha256"].cat.categories, pa.string())
    of_body = pc.index_in(hashes, verdicts["sha256"]).fill_null(-1).to_numpy()
    # Position -1 means no verdict, and picks the filler appended to each array.
    position = np.append(of_body, -1).astype("int32")[rows["sha256"].cat.codes]
    agents = verdicts["blackout_agents"].combine_chunks()
    crawler = np.zeros(verdicts.num_rows + 1, bool)
    crawler[pc.list_parent_indices(agents).filter(pc.equal(agents.flatten(), CRAWLER)).to_numpy()] = True
    position[rows["failure_reason"].notna().to_numpy()] = -1
    status = pd.Categorical([*verdicts["robots_status"].to_pylist(), "unreachable"]).take(position)
    blackout = np.append(verdicts["blackout"].fill_null(False).to_numpy(), False)
    flags = {Topic.BLACKOUT_START: blackout[position], Topic.CRAWLER_START: crawler[position]}
    rows = rows.assign(verdict=position, status=status, read=status != "unreachable", **flags)
    lost = (position < 0) & rows["failure_reason"].isna()  # a lost body proves nothing, and `verify` names it
    return rows[~lost] if lost.any() else rows


def _checks(own: pd.DataFrame, verdicts: pa.Table) -> dict[str, Check]:
    lengths = ends(own, "read") - starts(own, "read") + 1
    streaks = lengths[np.searchsorted(ends(own, "read"), ends(own))].tolist()
    checks = {}
    last_rows = latest(own, "at", "failure_reason", "read", "verdict")
    for (domain, (at, reason, read, verdict)), streak in zip(last_rows.items(), streaks, strict=True):
        # A body with no reason of its own was a file by the rules of its day, and is none by today's.
        why = None if read else reason or verdicts["failure_reason"][verdict].as_py()
        checks[domain] = Check(at, why, 0 if read else streak)
    return checks


def _readings(own_read: pd.DataFrame, verdicts: pa.Table) -> dict[str, Reading]:
    last_rows = latest(own_read, "at", "url", "sha256")
    judged = from_arrow(Verdict, verdicts.take(own_read["verdict"].to_numpy()[ends(own_read)]))
    return {
        domain: Reading(at, url, sha256, verdict)
        for (domain, (at, url, sha256)), verdict in zip(last_rows.items(), judged, strict=True)
    }


def _changes(own_read: pd.DataFrame, verdicts: pa.Table) -> list[Change]:
    def answers(positions: np.ndarray) -> Iterator[tuple[Any, ...]]:
        judged = from_arrow(Verdict, verdicts.take(own_read["verdict"].to_numpy()[positions]))
        return zip(values(own_read, positions, "domain", "at", "sha256"), judged, strict=True)

    changed = turns(own_read, "status", Topic.BLACKOUT_START)
    pairs = zip(answers(changed - 1), answers(changed), strict=True)
    changes = []
    for ((domain, then, old_sha256), old), ((_, at, sha256), new) in pairs:
        kind = (
            ChangeKind.STATUS_CHANGED
            if old.blackout == new.blackout
            else ChangeKind.BEGAN
            if new.blackout
            else ChangeKind.LIFTED
        )
        files = (old.robots_status, new.robots_status, old_sha256, sha256)
        changes.append(Change(domain, at, kind, *files, then, old.basis, new.basis, new.blackout_agents))
    return changes


def _versions(copies: pd.DataFrame) -> pa.Table:
    first, last = copies.take(starts(copies, "sha256")), copies.take(ends(copies, "sha256"))
    parts = [first[name] for name in ("domain", "sha256", "status", Topic.BLACKOUT_START)]
    parts += [end[name] for end in (first, last) for name in ("at", "source", "url")]
    layout = schema(Version)
    return pa.table([pa.array(part).cast(kind) for part, kind in zip(parts, layout.types, strict=True)], schema=layout)


def read_files(observations: pd.DataFrame, verdicts: pa.Table) -> Files:
    rows = _with_verdicts(in_order(observations), verdicts)
    is_own = rows["source"] == CopySource.LIVE
    checks = _checks(rows.loc[is_own, ["domain", "at", "failure_reason", "read", "verdict"]], verdicts)
    rows = rows[rows["read"]]
    own = rows[rows["source"] == CopySource.LIVE]
    return Files(
        checks=checks,
        readings=_readings(own, verdicts),
        brackets={target: brackets(rows, target) for target in _TARGETS},
        own_brackets={target: brackets(own, target) for target in _TARGETS},
        changes=_changes(own, verdicts),
        versions=_versions(rows),
    )
