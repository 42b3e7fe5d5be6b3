"""What each outlet's robots.txt says now, on whose evidence, and since when."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.derive.copies import AGENT_BITS, Observed
from pipeline.derive.sorted_rows import Bracket, as_table, brackets, ends, latest, starts, times, values
from pipeline.model.agents import CRAWLER
from pipeline.model.columns import from_arrow
from pipeline.model.tables import BlankFailure, Version
from pipeline.model.terms import CopySource, Failure, Topic
from pipeline.model.verdict import Verdict

UNKNOWN_FROM_STREAK = 4
CARRIED_FOR = timedelta(days=21)
STANDS_IN_FOR = timedelta(days=35)
DATED_AGENTS = {Topic.BLACKOUT_START: sum(AGENT_BITS.values()), Topic.CRAWLER_START: AGENT_BITS[CRAWLER]}


@dataclass(frozen=True, slots=True)
class Check:
    at: datetime
    failure_reason: Failure | None
    fail_streak: int


@dataclass(frozen=True, slots=True)
class Reading:
    """A file that was read."""

    at: datetime
    source: CopySource
    url: str
    sha256: str
    moved_to: str | None
    unowned: bool
    verdict: Verdict


def _readings(observed: Observed, mask: "pd.Series[bool]", first: bool = False) -> dict[str, Reading]:
    """Each outlet's last such row, or its first."""
    rows = observed.where(mask)
    positions = rows.index.to_numpy()[starts(rows) if first else ends(rows)]
    judged = from_arrow(Verdict, observed.verdicts.take(observed.rows["verdict"].to_numpy()[positions]))
    found = values(observed.rows, positions, "domain", "at", "source", "url", "sha256", "moved_to", "unowned")
    return {
        domain: Reading(
            at=at, source=CopySource(source), url=url, sha256=sha256, moved_to=host, unowned=unowned, verdict=verdict
        )
        for (domain, at, source, url, sha256, host, unowned), verdict in zip(found, judged, strict=True)
    }


def _checks(observed: Observed) -> dict[str, Check]:
    own = observed.where(observed.rows["own"], "failure_reason", "read", "verdict")
    lengths = ends(own, "read") - starts(own, "read") + 1
    streaks = lengths[np.searchsorted(ends(own, "read"), ends(own))].tolist()
    checks = {}
    last_rows = latest(own, "at", "failure_reason", "read", "verdict")
    for (domain, (at, reason, read, verdict)), streak in zip(last_rows.items(), streaks, strict=True):
        if read:
            checks[domain] = Check(at, None, 0)
        else:
            why = reason or observed.verdicts["failure_reason"][verdict].as_py() or Failure.BLANK_FILE
            checks[domain] = Check(at, Failure(why), streak)
    return checks


def _brackets(copies: pd.DataFrame) -> dict[Topic, dict[str, Bracket]]:
    return {
        topic: brackets(copies.assign(shut=copies["agents"] & bits > 0), "shut") for topic, bits in DATED_AGENTS.items()
    }


def _up_to(observed: Observed, evidence: dict[str, Reading]) -> np.ndarray:
    """A copy that is newer than an outlet's evidence has no part in dating what that evidence shows."""
    domains = observed.rows["domain"].cat
    last = [evidence[domain].at.replace(tzinfo=None) if domain in evidence else None for domain in domains.categories]
    within: np.ndarray = times(observed.rows) <= np.array(last, "datetime64[ms]")[domains.codes]
    return within


class Files:
    def __init__(self, observed: Observed) -> None:
        own, copy = observed.rows["own"], observed.rows["copy"]
        self.checks = _checks(observed)
        self._own = _readings(observed, own & observed.rows["read"])
        self.first_own_copies = _readings(observed, own & copy, first=True)
        witnessed = _readings(observed, ~own & copy)
        self.evidence = self._own | {domain: new for domain, new in witnessed.items() if self._stands_in(domain, new)}
        self.brackets = _brackets(observed.where(copy & _up_to(observed, self.evidence), "agents"))
        self.own_brackets = _brackets(observed.where(own & copy, "agents"))

    def wants_witness(self, domain: str) -> bool:
        check, own = self.checks.get(domain), self._own.get(domain)
        if check is None or check.failure_reason in (None, Failure.NO_ROBOTS_FILE):
            return False
        return own is None or check.at - own.at >= CARRIED_FOR

    def _stands_in(self, domain: str, copy: Reading) -> bool:
        is_newer = domain not in self._own or copy.at > self._own[domain].at
        return self.wants_witness(domain) and is_newer and self.checks[domain].at - copy.at < STANDS_IN_FOR

    def blackout(self, domain: str) -> bool | None:
        if (reading := self.evidence.get(domain)) is None or reading.unowned:
            return None
        check = self.checks[domain]
        lapsed = check.fail_streak >= UNKNOWN_FROM_STREAK and check.at - reading.at > CARRIED_FOR
        return None if lapsed and reading.source == CopySource.LIVE else reading.verdict.blackout

    def began(self, domain: str, topic: Topic) -> Bracket:
        """For an outlet in blackout. A first file that is blank is no copy, and so has no bracket."""
        return self.brackets[topic].get(domain) or Bracket(None, self.evidence[domain].at)


def versions(observed: Observed) -> pa.Table:
    copies = observed.where(observed.rows["copy"], "sha256")
    first, last = (observed.rows.take(copies.index.to_numpy()[edge(copies, "sha256")]) for edge in (starts, ends))
    judged = observed.verdicts.select(["robots_status", "blackout"]).take(first["verdict"].to_numpy())
    sightings = [end[name] for end in (first, last) for name in ("at", "source", "url")]
    return as_table(Version, [first["domain"], first["sha256"], *judged.columns, *sightings])


def blank_failures(observed: Observed) -> pa.Table:
    rows = observed.where(observed.rows["doubted"] & ~observed.rows["read"])
    return as_table(BlankFailure, [rows["domain"], rows["at"]])
