"""Outlets in blackout by state."""

import streamlit as st

from pages.components import frame
from pages.components.filter_bar import filter_bar, kept, open_roster
from pages.components.tables import COUNT_COLUMNS, button_table, count_cells
from pipeline.charts import map_chart
from pipeline.charts.rows import frame_of
from pipeline.figures.counts import Counts
from pipeline.figures.filters import UNKNOWN
from pipeline.figures.groups import grouped
from pipeline.model import states
from pipeline.wording import headlines

view = frame.view()
st.title("Where are the outlets in blackout?", anchor=False)
filters = filter_bar(view, ("owner", "scope"))
outlets = view.select(filters)
by_state = grouped(outlets, "state")
group_counts = {code: Counts.of(by_state.get(code, [])) for code in states.NAMES}
stateless = Counts.of([outlet for outlet in outlets if outlet.state is None])

frame.show_counts(view.counts(filters), headlines.left_aside(stateless, "no state"))
st.caption(
    "The roster is no representative sample, so states cannot be ranked by it. Click a state to see its outlets."
)
picked = st.altair_chart(map_chart.state_map(group_counts), key="map", on_select="rerun").selection.get(map_chart.PICK)
frame.show_part("swatches", "Outlets in blackout:", map_chart.legend(group_counts))

listed = {code: counts for code, counts in group_counts.items() if counts.outlets} | (
    {UNKNOWN: stateless} if stateless.outlets else {}
)
rows = [
    {"Outlets": "Outlets", "State": states.NAMES.get(code, "No state"), **count_cells(counts)}
    for code, counts in listed.items()
]
clicked = button_table(frame_of(rows), "states", columns=COUNT_COLUMNS) if rows else None
st.caption(
    "A share is given only where at least ten outlets were read. Territories are in the table, but not on the map."
)

if picked or clicked is not None:
    open_roster(kept().replace("state", picked[0]["code"] if picked else list(listed)[clicked or 0]))
