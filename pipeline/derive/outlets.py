"""The whole log into the published tables."""

from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd
import pyarrow as pa

from pipeline.derive.archive import finished_searches, read_answers, read_saved
from pipeline.derive.dates import start_of
from pipeline.derive.files import read_files
from pipeline.derive.roster import merge_roster
from pipeline.derive.sorted_rows import Bracket
from pipeline.model.agents import CRAWLER
from pipeline.model.profiles import Profile
from pipeline.model.records import RosterEntry, Run
from pipeline.model.tables import UNKNOWN_FROM_STREAK, Outlet, Tables
from pipeline.model.terms import ChangeKind, Status, Topic
from pipeline.model.verdict import Verdict
from pipeline.roster.places import Places

_NOT_READ = Verdict(Status.UNCHECKED)


@dataclass(frozen=True)
class Log:
    roster: list[RosterEntry]
    places: Places  # bundled with the code, so that they apply to every store
    observations: pd.DataFrame
    snapshots: pd.DataFrame
    captures: pd.DataFrame
    searches: pd.DataFrame
    runs: list[Run]


@dataclass(frozen=True)
class Backlog:
    """What the search of the past has yet to ask, for each outlet in blackout."""

    starts: dict[str, dict[Topic, Bracket]]  # by domain and target: what our own probes leave open
    captures_known_until: dict[str, date]


class _Facts:
    def __init__(self, log: Log, verdicts: pa.Table) -> None:
        self.files = read_files(log.observations, verdicts)
        self.answers = read_answers(log.snapshots)
        self.saved = read_saved(log.captures, log.searches)
        self.searched = finished_searches(log.searches)
        self.restored = {
            change.domain: change.at for change in self.answers.changes if change.kind == ChangeKind.RESTORED
        }

    def is_searched(self, domain: str, target: str, own: Bracket) -> bool:
        at = self.searched.get((domain, target, own.by))
        if at is None:
            return False
        # Captures that were hidden from that search may close a gap which it had to leave.
        return self.restored.get(domain, at) <= at or self.files.brackets[target][domain].is_narrow

    def unsearched(self, domain: str, blackout_agents: list[str]) -> dict[Topic, Bracket]:
        targets = [Topic.BLACKOUT_START] * bool(blackout_agents) + [Topic.CRAWLER_START] * (CRAWLER in blackout_agents)
        own = {target: self.files.own_brackets[target][domain] for target in targets}
        return {target: gap for target, gap in own.items() if not self.is_searched(domain, target, gap)}

    def outlet(self, profile: Profile, listed_by: list[str]) -> Outlet:
        domain = profile.domain
        check, reading = self.files.checks.get(domain), self.files.readings.get(domain)
        verdict = reading.verdict if reading else _NOT_READ
        streak = check.fail_streak if check else 0
        blackout = verdict.blackout if streak < UNKNOWN_FROM_STREAK else None
        agents = verdict.blackout_agents if blackout else []
        began = self.files.brackets[Topic.BLACKOUT_START][domain] if blackout else None
        crawler = self.files.brackets[Topic.CRAWLER_START][domain] if CRAWLER in agents else None
        snapshot = self.answers.last_snapshots.get(domain)
        start, method = start_of(began.after, began.by, snapshot) if began else (None, None)
        access, saved = self.answers.access_began.get(domain), self.saved.get(domain)
        return Outlet(
            domain=domain,
            name=profile.name or domain,
            city=profile.city,
            state=profile.state,
            scope=profile.scope,
            owner=profile.owner,
            owner_source=profile.owner_source,
            listed_by=listed_by,
            robots_status=Status.UNREACHABLE if streak else verdict.robots_status,
            classification=verdict.robots_status if reading else None,
            basis=verdict.basis,
            blackout=blackout,
            blackout_agents=agents,
            nieman_agents=verdict.nieman_agents,
            notes=verdict.notes,
            failure_reason=check.failure_reason if check else None,
            fail_streak=streak,
            checked_at=check.at if check else None,
            robots_url=reading.url if reading else None,
            robots_fetched_at=reading.at if reading else None,
            robots_sha256=reading.sha256 if reading else None,
            rule_lines=verdict.rule_lines,
            last_snapshot_at=snapshot,
            archive_access=self.answers.access.get(domain),
            blackout_after=began.after if began else None,
            blackout_by=began.by if began else None,
            blackout_start=start,
            blackout_start_method=method,
            crawler_blocked_after=crawler.after if crawler else None,
            crawler_blocked_by=crawler.by if crawler else None,
            county_fips=profile.county_fips,
            county=profile.county,
            medium=profile.medium,
            place_source=profile.place_source,
            host=profile.host,
            handle=profile.handle,
            other_names=profile.other_names,
            agents=verdict.agents,
            named_agents=verdict.named_agents,
            agent_lines=verdict.agent_lines,
            exception_lines=verdict.exception_lines,
            story_lines=verdict.story_lines,
            blackout_lines=verdict.blackout_lines,
            group_lines=verdict.group_lines,
            disallow_lines=verdict.disallow_lines,
            allow_lines=verdict.allow_lines,
            blank=verdict.blank,
            access_since=access.by if access else None,
            access_before=access.after if access else None,
            search_pending=bool(self.unsearched(domain, agents)),
            capture_days=saved.days_by_month if saved and blackout else [],
        )


def derive(log: Log, verdicts: pa.Table, generated_at: datetime) -> tuple[Tables, Backlog]:
    roster, facts = merge_roster(log.roster, log.places), _Facts(log, verdicts)
    outlets = [facts.outlet(profile, roster.listed_by[domain]) for domain, profile in roster.profiles.items()]
    former = [facts.outlet(profile, []) for domain, profile in roster.former.items() if domain in facts.files.checks]
    changes = sorted(facts.files.changes + facts.answers.changes, key=lambda change: (change.at, change.domain))
    backlog = Backlog(
        starts={o.domain: facts.unsearched(o.domain, o.blackout_agents) for o in outlets if o.search_pending},
        captures_known_until={domain: saved.known_until for domain, saved in facts.saved.items()},
    )
    return Tables(generated_at, outlets, former, changes, log.runs, facts.files.versions), backlog
