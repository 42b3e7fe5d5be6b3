"""Week by week, what changed between our own checks."""

from collections import Counter, defaultdict
from datetime import date

import streamlit as st

from pages.components import frame
from pages.components.filter_bar import filter_bar, keep_in_url
from pages.components.tables import button_table
from pipeline.charts.rows import frame_of
from pipeline.model import clock
from pipeline.model.tables import Change
from pipeline.model.terms import ChangeKind
from pipeline.web.diffs import diff_of
from pipeline.web.links import Links
from pipeline.wording import formats, labels
from pipeline.wording.changes import KINDS


def by_week(changes: list[Change]) -> dict[date, list[Change]]:
    """Newest week first, and within it the blackouts first."""
    weeks = defaultdict(list)
    for change in sorted(changes, key=lambda change: (list(KINDS).index(change.kind), change.domain)):
        weeks[clock.week_start(change.at).date()].append(change)
    return dict(sorted(weeks.items(), reverse=True))


def week_label(week: date) -> str:
    kinds = Counter(change.kind for change in weeks[week])
    others = len(weeks[week]) - kinds[ChangeKind.BEGAN] - kinds[ChangeKind.LIFTED]
    return (
        f"{formats.day(week)}: {kinds[ChangeKind.BEGAN]:,} began, {kinds[ChangeKind.LIFTED]:,} lifted, {others:,} other"
    )


def row(change: Change) -> dict[str, str | None]:
    outlet = view.ever_listed.get(change.domain)
    return {
        "Show": "Show",
        "Outlet": view.name(change.domain),
        "Change": KINDS[change.kind].label,
        "When": formats.span(change.before_at, change.at),
        "State": outlet.state if outlet else None,
        "Owner": labels.owner_label(outlet) if outlet else None,
    }


def show_week(changes: list[Change]) -> None:
    if (clicked := button_table(frame_of([row(change) for change in changes]), "changes", most_rows=7)) is not None:
        st.session_state["change"] = changes[clicked]
    change = st.session_state["change"] if st.session_state.get("change") in changes else changes[0]
    diff = diff_of(view, change.before_sha256, change.after_sha256)
    frame.show_part("change", view.name(change.domain), change, diff, Links(frame.ROOT).change(change))


view = frame.view()
st.title("What changed, week by week", anchor=False)
filters = filter_bar(view, ("q", "state", "owner", "scope"))
chosen = view.domains(filters)
weeks = by_week([change for change in view.tables.changes if change.domain in chosen])

if weeks:
    if view.last_good_run and (latest := clock.week_start(view.last_good_run).date()) > max(weeks):
        st.caption(f"Nothing to list for these outlets in the latest run, that of the week of {formats.day(latest)}.")
    linked = next((at for at, week in enumerate(weeks) if week.isoformat() == st.query_params.get("week")), 0)
    week = st.selectbox("Week of", list(weeks), linked, week_label, key="week", width=420)
    keep_in_url("week", week.isoformat() if week != max(weeks) else None)
    show_week(weeks[week])
else:
    st.info("No change of the kinds below has been seen among these outlets. It takes two checks to see one.")
frame.show_part(
    "paragraph",
    "Listed here: a blackout that began or was lifted, a new status, and old captures hidden or restored, each between "
    "two of our own checks. Other edits, such as a second agent added to a blackout, are on the outlet’s own page.",
    f"{frame.ROOT}feed.xml",
    "Follow the changes as an Atom feed.",
)
