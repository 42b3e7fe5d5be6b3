"""When the present blackouts began, and each outlet's last snapshot."""

from collections import Counter
from datetime import UTC, date, datetime
from typing import Any

import streamlit as st

from pages.components import frame
from pages.components.filter_bar import filter_bar, keep_in_url
from pages.components.tables import outlet_table
from pipeline.charts import timeline_charts
from pipeline.figures.starts import Start, shortcut_hits, starts_of
from pipeline.model.tables import Outlet
from pipeline.model.terms import StartMethod
from pipeline.wording import formats, headlines


def brushed(chart: Any, key: str) -> tuple[date, date] | None:
    """Whole days, so that the table holds what its caption says."""
    picked = st.altair_chart(chart, key=key, on_select="rerun").selection.get(timeline_charts.BRUSH, {})
    ends = sorted(datetime.fromtimestamp(end / 1000, UTC).date() for end in next(iter(picked.values()), ()))
    return (ends[0], ends[-1]) if ends else None


def summary(starts: list[Start], outlets: list[Outlet], crawler_only: bool) -> str:
    methods = Counter(start.method for start in starts)
    others = sum(bool(outlet.blackout) for outlet in outlets) - len(starts)
    old_name = f"{others:,} in blackout for ia_archiver alone, " if crawler_only else ""
    return (
        f"{methods[StartMethod.BRACKETED]:,} dated between two copies of robots.txt, "
        f"{methods[StartMethod.LAST_SNAPSHOT]:,} estimated from a last snapshot, and "
        f"{methods[StartMethod.FIRST_SEEN]:,} known only to have begun on or before a date. Not drawn: {old_name}"
        f"{sum(outlet.blackout is False for outlet in outlets):,} with no blackout, and "
        f"{sum(outlet.blackout is None for outlet in outlets):,} with no recent file."
    )


def show_starts(starts: list[Start]) -> None:
    now, key = view.tables.generated_at, f"{filters.query}{crawler_only}"  # a new key clears the brushes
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
    if picked := [period for period in periods if period]:
        starts = [start for start in starts if any(first <= start.date.date() <= last for first, last in picked)]
        st.caption(f"Only those dated {' or '.join(f'from {formats.day(a)} to {formats.day(b)}' for a, b in picked)}.")
    if crawler_only:
        st.caption("These dates are for `archive.org_bot`. A download has them in its `crawler_blocked` columns.")
    chosen = {start.outlet.domain for start in starts}
    outlet_table(view, [at for at in view.positions(filters) if view.outlets[at].domain in chosen], 10, crawler_only)


def show_snapshots(starts: list[Start], outlets: list[Outlet]) -> None:
    st.header("Would the last snapshot have told us?", anchor=False)
    near, by_chance, compared = shortcut_hits(starts)
    frame.show_part(
        "paragraph",
        f"Among outlets dated between two copies, the last homepage snapshot lands within 30 days of those copies for "
        f"{near:,} of {compared:,} ({near / compared:.0%}). "
        f"For {by_chance:,} of those that is only because the blackout is recent: the homepage is still being captured."
        if compared
        else "No outlet here has both a start dated between two copies and a last snapshot to compare with it.",
    )
    undated = sum(outlet.last_snapshot_at is None for outlet in outlets)
    if undated < len(outlets):
        st.altair_chart(timeline_charts.last_snapshots(outlets, view.tables.generated_at))
    if undated:
        st.caption(f"Not drawn, as not yet asked, withheld or never captured: {formats.count(undated, 'outlet')}.")


view = frame.view()
st.title("When did the blackouts begin?", anchor=False)
filters = filter_bar(view)
crawler_only = st.toggle(
    "Date by `archive.org_bot` alone",
    st.query_params.get("by") == "crawler",
    key="crawler_only",
    help="Some outlets shut out only `ia_archiver` for years first.",
)
keep_in_url("by", "crawler" if crawler_only else None)
outlets = view.select(filters)
starts = starts_of(outlets, crawler_only)

if starts:
    counts = view.counts(filters)
    headline = f"{formats.count(counts.blackout, 'outlet')} in blackout. {headlines.crawler_share(counts)}"
    frame.show_part("lead", headline, f"{summary(starts, outlets, crawler_only)} {headlines.carried_over(counts)}")
    show_starts(starts)
elif not outlets:
    st.info("No outlet matches.")
elif view.counts(filters).read:
    st.info("None of these outlets is known to be in such a blackout, so there is no start to draw.")
else:
    st.info("We have no recent robots.txt for these outlets, so there is no start to draw.")
if outlets:
    show_snapshots(starts, outlets)
