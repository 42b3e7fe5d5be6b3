"""How the verdicts are reached, and how the runs went."""

import streamlit as st

from pages.components import frame
from pages.components.tables import plain_table
from pipeline import ROOT
from pipeline.charts.rows import frame_of
from pipeline.model.terms import RosterSource, RunKind, Stage
from pipeline.web import server
from pipeline.wording import formats

SOURCES: dict[str, str] = {
    RosterSource.SITE_LIST: "Site list",
    RosterSource.NIEMAN: "Nieman Lab article",
    RosterSource.LOCAL_NEWS: "3DLNews2",
    Stage.ROBOTS: "Outlets’ robots.txt",
    Stage.SNAPSHOTS: "Last snapshots",
    Stage.DATING: "Search of the past",
}

view, health = frame.view(), server.current().health()
heading, _, method = (ROOT / "docs" / "method.md").read_text("utf-8").partition("\n")
st.title(heading.removeprefix("# "), anchor=False)
st.markdown(method)

st.header("Runs")
last = (
    f"The last complete run ended on {formats.minute(health.last_good_run)}."
    if health.last_good_run
    else "No run has been completed yet."
)
upcoming = (
    f"The next starts on {formats.minute(health.next_run)}."
    if health.next_run
    else "This server’s scheduler is off, so it starts no run itself."
)
st.markdown(f"{last} {upcoming}")
rows = [
    {
        "Started": run.started_at,
        "Step": SOURCES.get(run.source, run.source),
        "Outcome": run.status.capitalize() if run.finished_at else "Not finished",
        "Tried": run.attempted if run.attempted or run.finished_at else None,
        "Answered": run.succeeded if run.attempted else None,
        "Error": run.error_msg,
        "Kind": "Weekly" if run.kind == RunKind.WEEKLY else "Chosen outlets",
    }
    for run in sorted(view.tables.runs, key=lambda run: run.started_at, reverse=True)
]
if rows:
    plain_table(
        frame_of(rows),
        columns={"Started": st.column_config.DatetimeColumn("Started (UTC)", format="MMM D, YYYY, HH:mm")},
    )
