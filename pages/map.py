"""Outlets in blackout by state."""

from dataclasses import replace

import streamlit as st

from pages.components import frame, map_chart
from pages.components.filter_bar import filter_bar, kept, open_roster
from pages.components.tables import SHARE, button_table, frame_of
from pipeline import states
from pipeline.figures.groups import grouped, left_aside, of_tracked, share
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
        "In blackout": tally.blackout if tally.read else None,
        "Of those tracked": of_tracked(tally),
        "Share of those read": share(tally),
        "Shut out archive.org_bot": tally.crawler if tally.read else None,
    }
    for code, tally in listed.items()
]
clicked = button_table(frame_of(rows), "states", columns={"Share of those read": SHARE}) if rows else None
st.caption(
    "A share is given only where at least ten outlets were read. Territories are in the table, but not on the map."
)

if picked or clicked is not None:
    open_roster(replace(kept(), state=(picked[0]["code"] if picked else list(listed)[clicked or 0],)))
