"""What the operator is told before and after a run."""

from pipeline.derive.roster import merge_roster
from pipeline.figures.counts import Counts
from pipeline.model.records import RosterEntry
from pipeline.model.settings import Settings
from pipeline.model.terms import RunKind, RunStatus
from pipeline.run.refresh import Outcome
from pipeline.store import log
from pipeline.store.folder import Store
from pipeline.wording import formats, headlines, sentences

_MOST_NAMED = 10


def announcement(store: Store, settings: Settings) -> str:
    count = len(merge_roster(log.read_records(store, RosterEntry)).profiles)
    seconds = count * max(settings.robots_pace, settings.wayback_pace)
    return (
        f"Starting a run. It contacts the roster's sources (niemanlab.org and GitHub), each of {count:,} outlets once "
        f"for its robots.txt, and the Internet Archive. That takes {formats.duration(seconds)}, and a first search of "
        "the past takes hours more. To serve without any requests, set PULSE_SCHEDULER=false."
    )


def summary(outcome: Outcome) -> str:
    weekly = outcome.rows[0].kind == RunKind.WEEKLY
    then = " The next run goes on from here." if weekly else ""
    if outcome.status == RunStatus.OFFLINE:
        return f"Offline: no request got a reply, so the outlets that were not reached stay as they were.{then}"
    if outcome.status == RunStatus.INTERRUPTED:
        return f"Stopped. What was fetched is saved.{then}"
    counts = Counts.of(outcome.outlets)
    lines = [
        f"{formats.count(counts.outlets, 'outlet')}: "
        + ", ".join(f"{n:,} {name}" for name, n in counts.statuses.items() if n),
        headlines.in_full(counts),
    ]
    if not weekly:
        lines += [f"{outlet.domain}: {sentences.finding(outlet)}" for outlet in outcome.outlets[:_MOST_NAMED]]
    troubled = [row for row in outcome.rows if row.status != RunStatus.OK or row.error_msg]
    return "\n".join(lines + [f"{row.source} {row.status}: {row.error_msg}" for row in troubled])
