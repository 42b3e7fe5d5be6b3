"""Where the weekly runs stand."""

from datetime import datetime, timedelta

from pipeline.model.clock import week_start
from pipeline.model.records import Run
from pipeline.model.terms import RunKind, RunStatus, Stage

STALE_AFTER = timedelta(days=8)


def latest_weekly(runs: list[Run]) -> list[Run]:
    """The rows of the newest weekly run."""
    newest = max((run.run_id for run in runs if run.kind == RunKind.WEEKLY), default=None)
    return [run for run in runs if run.run_id == newest]


def is_unfinished(rows: list[Run]) -> bool:
    return any(row.resumable for row in rows)


def is_this_week(rows: list[Run], now: datetime) -> bool:
    return bool(rows) and rows[0].started_at >= week_start(now)


def is_due(runs: list[Run], now: datetime) -> bool:
    rows = latest_weekly(runs)
    return is_unfinished(rows) or not is_this_week(rows, now)


def last_good_run(runs: list[Run]) -> datetime | None:
    """When a weekly run last finished checking the outlets."""
    good = (run for run in runs if (run.kind, run.source, run.status) == (RunKind.WEEKLY, Stage.ROBOTS, RunStatus.OK))
    return max((run.finished_at for run in good if run.finished_at), default=None)
