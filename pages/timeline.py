"""When the present blackouts began, and each outlet's last snapshot."""

from collections import Counter
from datetime import UTC, date, datetime
from typing import Any

import streamlit as st

from pages.components import frame, timeline_charts
from pages.components.filter_bar import filter_bar
from pages.components.tables import outlet_table
from pipeline.figures.starts import Start, shortcut_hits, starts_of
from pipeline.publish import words
from pipeline.tables import BRACKETED, FIRST_SEEN, LAST_SNAPSHOT, Outlet


def brushed(chart: Any, key: str) -> tuple[date, date] | None:
    """Whole days, so that the table holds what its caption says."""
    picked = st.altair_chart(chart, key=key, on_select="rerun").selection.get(timeline_charts.BRUSH, {})
    ends = sorted(datetime.fromtimestamp(end / 1000, UTC).date() for end in next(iter(picked.values()), ()))
    return (ends[0], ends[-1]) if ends else None


def summary(starts: list[Start], outlets: list[Outlet], crawler_only: bool) -> str:
    methods = Counter(start.method for start in starts)
    others = sum(bool(outlet.blackout) for outlet in outlets) - len(starts)
    return (
        f"{methods[BRACKETED]:,} dated between two copies of robots.txt, {methods[LAST_SNAPSHOT]:,} estimated from a "
        f"last snapshot, and {methods[FIRST_SEEN]:,} known only to have begun on or before a date. Not drawn: "
        + f"{others:,} in blackout for ia_archiver alone, "
        * crawler_only
        + f"{sum(outlet.blackout is False for outlet in outlets):,} with no blackout, and "
        f"{sum(outlet.blackout is None for outlet in outlets):,} with no recent file."
    )


def show_starts(starts: list[Start], key: str) -> None:
    now = view.tables.generated_at
    st.header("Outlets in blackout today, by when they began", anchor=False)
    st.caption(
        "Drag across either chart to choose a period for the table below, and double-click to clear it. "
        "Blackouts since lifted are not counted."
    )
    periods = [brushed(timeline_charts.cumulative(starts, now), f"cumulative{key}")]
    st.header("Each outlet, by owner", anchor=False)
    st.caption(
        "A bar runs from the last copy without the blackout to the first with it. "
        "It is faint where those are over a year apart."
    )
    periods.append(brushed(timeline_charts.bars(starts, now), f"bars{key}"))

    st.header("The outlets", anchor=False)
    for first, last in filter(None, periods):
        starts = [start for start in starts if first <= start.date.date() <= last]
        st.caption(f"Only those dated from {words.day(first)} to {words.day(last)}.")
    chosen = {start.outlet.domain for start in starts}
    outlet_table(view, [at for at in view.positions(filters) if view.outlets[at].domain in chosen], most_rows=10)


def show_snapshots(starts: list[Start], outlets: list[Outlet]) -> None:
    st.header("Would the last snapshot have told us?", anchor=False)
    near, compared = shortcut_hits(starts)
    frame.show_part(
        "paragraph",
        f"Among outlets dated between two copies, the last homepage snapshot lands within 30 days of those copies for "
        f"{near:,} of {compared:,} ({near / compared:.0%}). "
        "A homepage can still be captured long after a blackout begins."
        if compared
        else "No outlet here has both a start dated between two copies and a last snapshot to compare with it.",
    )
    undated = sum(outlet.last_snapshot_at is None for outlet in outlets)
    if undated < len(outlets):
        st.altair_chart(timeline_charts.last_snapshots(outlets, view.tables.generated_at))
    st.caption(
        f"No snapshot is known for {undated:,} of these {len(outlets):,}: not yet asked, withheld or never captured."
    )


view = frame.view()
st.title("When did the blackouts begin?", anchor=False)
filters = filter_bar(view)
crawler_only = st.toggle(
    "Date by `archive.org_bot` alone", help="Some outlets shut out only `ia_archiver` for years first."
)
outlets = view.select(filters)
starts = starts_of(outlets, crawler_only)

if starts:
    tally = view.tally(filters)
    headline = f"{words.count(tally.blackout, 'outlet')} in blackout. {tally.crawler_share}"
    frame.show_part("lead", headline, summary(starts, outlets, crawler_only))
    show_starts(starts, key=f"{filters.query}{crawler_only}")
elif not outlets:
    st.info("No outlet matches.")
elif view.tally(filters).read:
    st.info("None of these outlets is known to be in such a blackout, so there is no start to draw.")
else:
    st.info("No robots.txt has been read for these outlets, so there is no start to draw.")
if outlets:
    show_snapshots(starts, outlets)
