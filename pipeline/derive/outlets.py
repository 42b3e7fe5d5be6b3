"""The whole log into the published tables."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd
import pyarrow as pa

from pipeline.derive import files, months
from pipeline.derive.archive import back_filled, read_saved, read_snapshots
from pipeline.derive.changes import file_changes
from pipeline.derive.copies import Observed, observe
from pipeline.derive.dates import start_of
from pipeline.derive.questions import Answer, Answers, read_answers
from pipeline.derive.roster import merge_roster
from pipeline.derive.sorted_rows import Bracket
from pipeline.derive.stories import OpenStory, read_stories
from pipeline.model.agents import CRAWLER
from pipeline.model.memory import release_memory
from pipeline.model.profiles import Profile
from pipeline.model.records import RosterEntry, Run
from pipeline.model.tables import Outlet, Tables
from pipeline.model.terms import ChangeKind, CopySource, Status, Topic
from pipeline.model.verdict import Verdict
from pipeline.roster.places import Places

_NOT_READ = Verdict(Status.UNCHECKED)


@dataclass
class Log:
    roster: list[RosterEntry]
    places: Places  # bundled with the code, so that they apply to every store
    observations: pd.DataFrame
    snapshots: pd.DataFrame
    captures: pd.DataFrame
    stories: pd.DataFrame
    questions: pd.DataFrame
    runs: list[Run]


@dataclass(frozen=True, slots=True)
class Dating:
    gap: Bracket  # where to search
    answer: Answer | None  # the last one, while it still stands


@dataclass(frozen=True)
class Backlog:
    """What a run needs, beside the tables, to know which questions are due."""

    answers: Answers
    datings: dict[str, dict[Topic, Dating]]
    restored_at: dict[str, datetime]
    captures_known_until: dict[str, date]
    first_own_copies: dict[str, files.Reading]
    wanting_witness: set[str]
    open_stories: dict[tuple[str, datetime], list[OpenStory]]


def _dated_topics(agents: list[str]) -> list[Topic]:
    if CRAWLER in agents:
        return [Topic.BLACKOUT_START, Topic.CRAWLER_START]
    return [Topic.BLACKOUT_START] if agents else []


class _Facts:
    def __init__(self, log: Log, observed: Observed, answers: Answers) -> None:
        self.files, self.answers = files.Files(observed), answers.latest
        self.by_topic: dict[tuple[str, Topic], dict[datetime, Answer]] = defaultdict(dict)
        for (domain, topic, since), answer in self.answers.items():
            if since:
                self.by_topic[domain, topic][since] = answer
        counted = {key[0]: answer.at.date() for key, answer in self.answers.items() if key[1] == Topic.CAPTURE_DAYS}
        self.saved = read_saved(log.captures, counted)
        self.snapshots, self.stories = read_snapshots(log.snapshots, log.runs), read_stories(log.stories)
        self.back_filled = back_filled(self.answers, log.snapshots, log.runs)
        self.with_stories = {domain for domain, _ in self.stories.open}
        self.restored_at = {c.domain: c.at for c in self.snapshots.changes if c.kind == ChangeKind.RESTORED}

    def dating(self, domain: str, topic: Topic) -> Dating:
        """The gap does not depend on the copies found so far, so a search that resumes takes the same steps."""
        began, evidence = self.files.began(domain, topic), self.files.evidence[domain]
        own = self.files.own_brackets[topic].get(domain)
        answers = self.by_topic[domain, topic]
        since = max((since for since in answers if since >= began.by), default=None)
        if own and own.by >= began.by and evidence.source == CopySource.LIVE:
            gap = own
        else:
            gap = Bracket(None, since or evidence.at)
        answer = answers[since] if since else None
        # Captures that were hidden from that search may close a gap which it had to leave.
        overtaken = answer and self.restored_at.get(domain, answer.at) > answer.at and not began.is_narrow
        return Dating(gap, None if overtaken else answer)

    def silent_since(self, domain: str) -> datetime | None:
        """A homepage that became a redirect has no capture with status 200, and is still being captured."""
        snapshot, later = self.snapshots.last_snapshots.get(domain), self.answers.get((domain, Topic.ANY_CAPTURE, None))
        return None if snapshot and later and later.found_at and later.found_at > snapshot else snapshot

    def outlet(self, profile: Profile, listed_by: list[str]) -> Outlet:
        domain = profile.domain
        check, reading = self.files.checks.get(domain), self.files.evidence.get(domain)
        verdict, blackout = reading.verdict if reading else _NOT_READ, self.files.blackout(domain)
        agents = verdict.blackout_agents if blackout else []
        began = self.files.began(domain, Topic.BLACKOUT_START) if blackout else None
        crawler = self.files.began(domain, Topic.CRAWLER_START) if CRAWLER in agents else None
        start, method = start_of(began.after, began.by, self.silent_since(domain)) if began else (None, None)
        access, saved = self.snapshots.access_began.get(domain), self.saved.get(domain)
        sample, lists_asked = self.stories.newest.get(domain), self.by_topic.get((domain, Topic.SAMPLE), {})
        return Outlet(
            domain=domain,
            name=profile.name or domain,
            city=profile.city,
            state=profile.state,
            scope=profile.scope,
            owner=profile.owner,
            owner_source=profile.owner_source,
            listed_by=listed_by,
            robots_status=Status.UNREACHABLE if check and check.fail_streak else verdict.robots_status,
            classification=verdict.robots_status if reading else None,
            basis=verdict.basis,
            blackout=blackout,
            blackout_agents=agents,
            nieman_agents=verdict.nieman_agents,
            notes=verdict.notes,
            failure_reason=check.failure_reason if check else None,
            fail_streak=check.fail_streak if check else 0,
            checked_at=check.at if check else None,
            robots_url=reading.url if reading else None,
            robots_fetched_at=reading.at if reading else None,
            robots_sha256=reading.sha256 if reading else None,
            rule_lines=verdict.rule_lines,
            last_snapshot_at=self.snapshots.last_snapshots.get(domain),
            archive_access=self.snapshots.access.get(domain),
            blackout_after=began.after if began else None,
            blackout_by=began.by if began else None,
            blackout_start=start,
            blackout_start_method=method,
            crawler_blocked_after=crawler.after if crawler else None,
            crawler_blocked_by=crawler.by if crawler else None,
            blackout_lines=verdict.blackout_lines,
            moved_to=reading.moved_to if reading else None,
            evidence_source=reading.source if reading else None,
            history_done=domain in self.back_filled,
            stories_checked=sample.checked if sample else None,
            stories_saved=sample.saved if sample else None,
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
            group_lines=verdict.group_lines,
            disallow_lines=verdict.disallow_lines,
            allow_lines=verdict.allow_lines,
            blank=verdict.blank,
            access_since=access.by if access else None,
            access_before=access.after if access else None,
            silent_since=self.silent_since(domain),
            sampled_at=sample.seen_at if sample else None,
            sample_unconfirmed=domain in self.stories.unconfirmed,
            no_link_list=bool(lists_asked) and domain not in self.with_stories,
            search_pending=any(not self.dating(domain, topic).answer for topic in _dated_topics(agents)),
            capture_days=saved.days_by_month if saved and blackout and any(saved.days_by_month) else [],
        )


def derive(log: Log, verdicts: pa.Table, generated_at: datetime, last_day: datetime) -> tuple[Tables, Backlog]:
    """It takes the observations and snapshots out of `log`, so that years of them are not held twice."""
    answers, observed = read_answers(log.questions, log.observations), observe(log.observations, verdicts)
    log.observations = pd.DataFrame()
    release_memory()
    roster, facts = merge_roster(log.roster, log.places), _Facts(log, observed, answers)
    log.snapshots = pd.DataFrame()
    release_memory()
    outlets = [facts.outlet(profile, roster.listed_by[domain]) for domain, profile in roster.profiles.items()]
    tables = Tables(
        generated_at=generated_at,
        outlets=outlets,
        former_outlets=[facts.outlet(old, []) for domain, old in roster.former.items() if domain in facts.files.checks],
        changes=sorted(file_changes(observed) + facts.snapshots.changes, key=lambda change: (change.at, change.domain)),
        runs=log.runs,
        versions=files.versions(observed),
        months=months.months(observed, list(roster.profiles), last_day),
        spells=months.spells(observed, list(roster.profiles)),
        stories=facts.stories.table,
        blank_failures=files.blank_failures(observed),
    )
    backlog = Backlog(
        answers=answers,
        datings={o.domain: {t: facts.dating(o.domain, t) for t in _dated_topics(o.blackout_agents)} for o in outlets},
        restored_at=facts.restored_at,
        captures_known_until={domain: saved.known_until for domain, saved in facts.saved.items()},
        first_own_copies=facts.files.first_own_copies,
        wanting_witness=set(filter(facts.files.wants_witness, roster.profiles)),
        open_stories=facts.stories.open,
    )
    return tables, backlog
