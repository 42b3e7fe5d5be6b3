"""Home: the headline, the counts and the table."""

import streamlit as st

from pages.components import frame
from pages.components.columns import in_roster_order, show_no_match, show_outlets
from pages.components.filter_bar import filter_bar, filters_in_force
from pipeline.web import html
from pipeline.web.view import View


@st.fragment  # a click on a filter redraws only this
def show_roster(view: View) -> None:
    filters = filters_in_force(view)
    frame.lead_with_count(None, view, filters, below=[html.part("statuses", view.counts(filters))])
    filter_bar(view)
    if outlets := in_roster_order(view, filters):
        show_outlets(view, outlets)
    else:
        show_no_match(view, filters)


st.title("Which US news outlets shut the Internet Archive out?", anchor=False)
show_roster(frame.view())
