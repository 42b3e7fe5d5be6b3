"""The derived tables. They can always be rebuilt from the log."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

import pyarrow as pa

from pipeline.model.records import Observation, Run
from pipeline.model.terms import ArchiveAccess, Basis, ChangeKind, CopySource, Failure, Medium, StartMethod, Status
from pipeline.model.verdict import Verdict

HIDING = (ArchiveAccess.EXCLUDED, ArchiveAccess.ROBOTS_EXCLUDED)
UNKNOWN_FROM_STREAK = 4


@dataclass(frozen=True, slots=True)
class Outlet:
    """One row for each outlet on the roster."""

    domain: Annotated[str, "The listed host in lower case, without www. It is the outlet's key."]
    name: Annotated[str, "The outlet's name, or its domain if no source gives one."]
    city: Annotated[str | None, "As its source gives it."]
    state: Annotated[str | None, "Postal code of the state where it is based, or that its source files it under."]
    scope: Annotated[str | None, "local or national."]
    owner: Annotated[str | None, "Null means unknown, not independent."]
    owner_source: Annotated[str | None, "Who says so. model-labelled is a language model's knowledge, unverified."]
    listed_by: Annotated[list[str], "The roster sources that list it."]
    robots_status: Annotated[Status, "blocked, partial, open, unreachable or unchecked, at the latest check."]
    classification: Annotated[Status | None, "The status of the last file that was read."]
    basis: Annotated[Basis | None, "named (a group for an Archive agent), wildcard (general rules only) or none."]
    blackout: Annotated[
        bool | None,
        "Whether it asks the Archive to keep out of the whole site or of its stories. "
        "Null if never read, or unreachable four times running.",
    ]
    blackout_agents: Annotated[list[str], "Which of archive.org_bot and ia_archiver the blackout shuts out."]
    nieman_agents: Annotated[list[str], "Nieman Lab's agents that have their own group with a Disallow in force."]
    notes: Annotated[list[str], "What could change the reading of the file."]
    failure_reason: Annotated[
        Failure | None,
        "Why the latest check read no file: timeout, connection, tls, no_robots_file, refused, http_error, "
        "bad_redirect, too_large, html_page or not_robots_txt.",
    ]
    fail_streak: Annotated[int, "Failed checks in a row."]
    checked_at: Annotated[datetime | None, "The latest check."]
    robots_url: Annotated[str | None, "Where the last file was read, after redirects."]
    robots_fetched_at: Annotated[datetime | None, "When the last file was read."]
    robots_sha256: Annotated[str | None, "SHA-256 of that file. /api/robots/SHA256 serves its bytes."]
    rule_lines: Annotated[list[int], "The Disallow lines that decide the status, counted from 1."]
    last_snapshot_at: Annotated[datetime | None, "Wayback's newest capture of the homepage since 2020."]
    archive_access: Annotated[
        ArchiveAccess | None,
        "visible, no_captures, excluded, robots_excluded or restricted. Null before the first answer.",
    ]
    blackout_after: Annotated[datetime | None, "The last copy of robots.txt known before the present blackout."]
    blackout_by: Annotated[datetime | None, "The earliest copy known in the present blackout."]
    blackout_start: Annotated[datetime | None, "One date for charts and sorting. Read it with its method."]
    blackout_start_method: Annotated[
        StartMethod | None, "bracketed (began by then), last_snapshot (an estimate) or first_seen (on or before)."
    ]
    crawler_blocked_after: Annotated[datetime | None, "blackout_after, for archive.org_bot alone."]
    crawler_blocked_by: Annotated[datetime | None, "blackout_by, for archive.org_bot alone."]
    county_fips: Annotated[
        str | None, "Five digits, as text: the county where it is based. Null for a national outlet."
    ]
    county: Annotated[str | None, "That county, parish, borough or independent city."]
    medium: Annotated[Medium | None, "newspaper, tv, radio, or broadcast (TV or radio), as 3DLNews2 files it."]
    place_source: Annotated[str | None, "Who gives its place and scope. model-labelled if any part of them is."]

    host: str
    handle: str | None
    other_names: list[str]
    agents: dict[str, Status]
    named_agents: list[str]
    agent_lines: list[int]
    exception_lines: list[int]
    story_lines: list[int]
    access_since: datetime | None  # our first answer with the present archive_access
    access_before: datetime | None  # our last answer with another
    search_pending: bool
    capture_days: list[int]  # for each month from January 2020 to the month last asked in; empty if never asked
    blackout_lines: list[int] = field(default_factory=list)
    group_lines: list[int] = field(default_factory=list)
    disallow_lines: list[int] = field(default_factory=list)
    allow_lines: list[int] = field(default_factory=list)
    blank: bool = False

    @property
    def verdict(self) -> Verdict:
        """That of the last file read, even where the outlet's own `blackout` has since become unknown."""
        shared = {name: getattr(self, name) for name in Verdict.__dataclass_fields__}
        blackout = bool(self.blackout_lines)
        shared.update(robots_status=self.classification or Status.UNCHECKED, blackout=blackout, failure_reason=None)
        return Verdict(**shared)

    @property
    def carried_over(self) -> bool:
        return self.robots_status == Status.UNREACHABLE and self.blackout is not None


@dataclass(frozen=True, slots=True)
class Change:
    """One row for each difference between two of our own successive answers."""

    domain: Annotated[str, "The outlet."]
    at: Annotated[datetime, "The time of the later answer."]
    kind: Annotated[ChangeKind, "blackout_began, blackout_lifted, status_changed, archive_hidden or archive_restored."]
    before: Annotated[str, "The earlier robots_status, or archive_access."]
    after: Annotated[str, "The later one."]
    before_sha256: Annotated[str | None, "The earlier file. Null for a change of archive_access."]
    after_sha256: Annotated[str | None, "The later file."]
    before_at: Annotated[datetime, "The time of the earlier answer."]

    # Of the two files, so that a sentence about the change can say how far it goes.
    before_basis: Basis | None = field(default=None, compare=False)
    after_basis: Basis | None = field(default=None, compare=False)
    after_agents: list[str] = field(default_factory=list, compare=False)


@dataclass(frozen=True, slots=True)
class Version:
    """A stretch of copies of one outlet's robots.txt with the same bytes."""

    domain: str
    sha256: Annotated[str, "SHA-256 of the file."]
    robots_status: Annotated[Status, "Its status."]
    blackout: Annotated[bool, "Whether it is a blackout."]
    first_at: Annotated[datetime, "The earliest copy."]
    first_source: Annotated[CopySource, "Who saved that copy."]
    first_url: Annotated[str, "Where it was read."]
    last_at: Annotated[datetime, "The latest copy."]
    last_source: Annotated[CopySource, "Who saved that copy."]
    last_url: Annotated[str, "Where it was read."]


@dataclass(frozen=True)
class Tables:
    generated_at: datetime
    outlets: list[Outlet]
    former_outlets: list[Outlet]  # off the roster, and kept so that their permalinks go on working
    changes: list[Change]  # oldest first
    runs: list[Run]
    versions: pa.Table  # by domain and time
    missing: list[str] = field(default_factory=list)  # the store's damaged or lost files, which are left out


@dataclass(frozen=True)
class Table:
    row: type
    key: tuple[str, ...] = ()
    exported: bool = True
    in_columns: bool = False  # it grows with the years, so it stays an arrow table
    stored: bool = True  # else it is read from the log when asked for


TABLES = {
    "outlets": Table(Outlet, key=("domain",)),
    "observations": Table(Observation, stored=False),
    "changes": Table(Change),
    "runs": Table(Run, key=("run_id", "source")),
    "former_outlets": Table(Outlet, exported=False),
    "versions": Table(Version, exported=False, in_columns=True),
}
EXPORTED = {name: table.row for name, table in TABLES.items() if table.exported}
