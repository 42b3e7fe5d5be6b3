"""Outlets in blackout by state."""

from dataclasses import replace

import streamlit as st

from pages.components import frame, map_chart
from pages.components.filter_bar import filter_bar, kept, open_roster
from pages.components.tables import TALLY_COLUMNS, button_table, frame_of, tally_cells
from pipeline import states
from pipeline.figures.groups import grouped, left_aside
from pipeline.publish.filters import UNKNOWN
from pipeline.publish.tally import Tally

view = frame.view()
st.title("Where are the outlets in blackout?", anchor=False)
filters = filter_bar(view, ("owner", "scope"))
outlets = view.select(filters)
by_state = grouped(outlets, "state")
tallies = {code: Tally.of(by_state.get(code, [])) for code in states.NAMES}
stateless = Tally.of([outlet for outlet in outlets if outlet.state is None])

total = view.tally(filters)
frame.show_part("lead", total.headline, f"{total.caveats} {left_aside(stateless, 'no state')}")
st.caption(
    "The roster is no representative sample, so states cannot be ranked by it. Click a state to see its outlets."
)
picked = st.altair_chart(map_chart.state_map(tallies), key="map", on_select="rerun").selection.get(map_chart.PICK)
frame.show_part("swatches", "Outlets in blackout:", map_chart.legend(tallies))

listed = {code: tally for code, tally in tallies.items() if tally.outlets} | (
    {UNKNOWN: stateless} if stateless.outlets else {}
)
rows = [
    {
        "Outlets": "Outlets",
        "State": states.NAMES.get(code, "No state"),
        **tally_cells(tally),
    }
    for code, tally in listed.items()
]
clicked = button_table(frame_of(rows), "states", columns=TALLY_COLUMNS) if rows else None
st.caption(
    "A share is given only where at least ten outlets were read. Territories are in the table, but not on the map."
)

if picked or clicked is not None:
    open_roster(replace(kept(), state=(picked[0]["code"] if picked else list(listed)[clicked or 0],)))
