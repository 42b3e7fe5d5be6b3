"""A row of the runs table in words."""

from pipeline.model.records import Run
from pipeline.model.terms import RosterSource, RunKind, RunStatus, Stage

STEPS: dict[str, str] = {
    RosterSource.SITE_LIST: "Site list",
    RosterSource.NIEMAN: "Nieman Lab article",
    RosterSource.LOCAL_NEWS: "3DLNews2",
    Stage.ROBOTS: "Outlets’ robots.txt",
    Stage.SNAPSHOTS: "Last snapshots",
    Stage.DATING: "Dating blackouts",
    Stage.STAND_INS: "Witnesses’ newest copies",
    Stage.MONTHS: "Back-fill of months",
    Stage.STORIES: "Sampled stories",
}
KINDS = {RunKind.WEEKLY: "Weekly", RunKind.ONLY: "Chosen outlets"}
OUTCOMES = {
    RunStatus.OK: "Finished",
    RunStatus.FAILED: "Failed",
    RunStatus.OFFLINE: "Offline",
    RunStatus.INTERRUPTED: "Interrupted",
}


def step(run: Run) -> str:
    return STEPS.get(run.source, run.source)


def outcome(run: Run) -> str:
    if run.finished_at is None:
        return "Not finished"
    # An unreachable outlet is no error, so such a row can be stored as ok.
    if run.status == RunStatus.OK and not run.succeeded:
        return "Read nothing" if run.attempted else "Nothing to ask"
    return OUTCOMES[run.status]
