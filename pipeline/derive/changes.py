"""The differences between our own successive files."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from pipeline.derive.copies import Observed
from pipeline.derive.sorted_rows import turns, values
from pipeline.model.agents import CRAWLER
from pipeline.model.tables import Change
from pipeline.model.terms import Basis, ChangeKind


@dataclass(frozen=True, slots=True)
class _File:
    domain: str
    at: datetime
    sha256: str
    moved_to: str | None
    unowned: bool
    status: str
    basis: Basis
    agents: list[str]


def _files(observed: Observed, positions: np.ndarray) -> list[_File]:
    judged = observed.verdicts.select(["robots_status", "basis", "blackout_agents"])
    verdicts = judged.take(observed.rows["verdict"].to_numpy()[positions]).to_pylist()
    seen = values(observed.rows, positions, "domain", "at", "sha256", "moved_to", "unowned")
    return [_File(*row, *verdict.values()) for row, verdict in zip(seen, verdicts, strict=True)]


def _blackout_kind(old: _File, new: _File) -> ChangeKind | None:
    if old.domain != new.domain or old.unowned or new.unowned:
        return None
    if bool(old.agents) != bool(new.agents):
        return ChangeKind.BEGAN if new.agents else ChangeKind.LIFTED
    if (CRAWLER in old.agents) != (CRAWLER in new.agents):
        return ChangeKind.CRAWLER_BLOCKED if CRAWLER in new.agents else ChangeKind.CRAWLER_UNBLOCKED
    return None


def _other_kind(old: _File, new: _File) -> ChangeKind | None:
    if old.moved_to != new.moved_to:
        return ChangeKind.MOVED
    return ChangeKind.STATUS_CHANGED if old.status != new.status else None


def _change(kind: ChangeKind, old: _File, new: _File) -> Change:
    return Change(
        domain=new.domain,
        at=new.at,
        kind=kind,
        before=old.status,
        after=new.status,
        before_sha256=old.sha256,
        after_sha256=new.sha256,
        before_at=old.at,
        moved_to=new.moved_to,
        before_basis=old.basis,
        after_basis=new.basis,
        after_agents=new.agents,
    )


def file_changes(observed: Observed) -> list[Change]:
    rows = observed.rows
    own = observed.where(rows["own"] & rows["read"] & ~rows["doubted"], "verdict", "agents", "moved_to", "unowned")
    status = pd.Categorical(observed.verdicts["robots_status"].to_pylist()).codes[own["verdict"]]
    turned = turns(own.assign(status=status), "status", "agents", "moved_to", "unowned")
    last_owned = np.maximum.accumulate(np.where(own["unowned"], 0, np.arange(len(own))))
    compared = (_files(observed, own.index.to_numpy()[at]) for at in (last_owned[turned - 1], turned - 1, turned))
    changes = []
    for last_known, previous, new in zip(*compared, strict=True):
        if kind := _blackout_kind(last_known, new):
            changes.append(_change(kind, last_known, new))
        elif kind := _other_kind(previous, new):
            changes.append(_change(kind, previous, new))
    return changes
