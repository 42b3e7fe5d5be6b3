"""Home: the headline, the counts and the table."""

import streamlit as st

from pages.components import frame
from pages.components.filter_bar import filter_bar
from pages.components.tables import outlet_table
from pipeline.web import html
from pipeline.web.notices import is_incomplete
from pipeline.web.view import View
from pipeline.wording import headlines


@st.fragment  # a click on a filter redraws only this
def filtered_table(view: View) -> None:
    filters = filter_bar(view)
    positions = view.positions(filters)
    among = f"With these filters: {headlines.in_full(view.counts(filters))}" if filters and positions else ""
    frame.show_part("paragraph", among)  # even if empty, so that the table keeps its place and its sorting
    outlet_table(view, positions)


view = frame.view()
counts = view.counts()
so_far = "Incomplete count: " if counts.read and is_incomplete(view) else ""

st.title("Which US news outlets shut the Internet Archive out?", anchor=False)
frame.show(
    html.part("lead", so_far + headlines.headline(counts), headlines.caveats(counts)), html.part("counts", counts)
)
filtered_table(view)
