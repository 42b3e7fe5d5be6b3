"""Home: the headline, the counts and the table."""

import streamlit as st

from pages.components import frame
from pages.components.columns import in_roster_order, show_no_match, show_outlets
from pages.components.filter_bar import filter_bar, filters_in_force

view = frame.view()
filters = filters_in_force(view)

st.title("Which US news outlets shut the Internet Archive out?", anchor=False)
frame.lead_with_count(None, view, filters)
frame.show_part("statuses", view.counts(filters))
filter_bar(view)
if outlets := in_roster_order(view, filters):
    show_outlets(view, outlets)
else:
    show_no_match(view, filters)
