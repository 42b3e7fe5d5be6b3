"""Outlets in blackout by state and by county."""

import streamlit as st

from pages.components import frame
from pages.components.charts import show_chart
from pages.components.columns import count_columns, roster_link
from pages.components.filter_bar import filter_bar, filters_in_force
from pages.components.tables import Cell, Columns, show_table
from pipeline.figures.filters import UNKNOWN
from pipeline.figures.groups import LEAST_FOR_A_SHARE, County, Group, counties, groups_by
from pipeline.model import states
from pipeline.wording import headlines

_ALL_MEDIA = {"In blackout": "Outlets of any kind in blackout", "Tracked": "Outlets of any kind tracked"}


def county_cell(county: County) -> Cell:
    return Cell(view.choices["county"][county.key], roster_link(filters.replace("county", county.key)))


def newspapers_cell(county: County) -> Cell:
    papers = county.newspapers
    if not papers.outlets:
        return Cell(None)
    answer = {True: "Yes", False: "No", None: "Unknown"}[county.every_newspaper]
    return Cell(
        answer, note=f"Newspapers: {headlines.of_tracked(papers)}", badge="dark" if county.every_newspaper else "plain"
    )


def show_counties() -> None:
    frame.section("By county", "by-county")
    if not (found := counties(view, filters)):
        frame.paragraph("None of these outlets has a known county.")
        return
    frame.paragraph(headlines.counties(found))
    frame.note(
        headlines.joined(
            "This covers tracked outlets only: a county may have newspapers that we do not track. A county is where an "
            "outlet is based, not what it covers. Most come from a university’s list, and some from a language model. "
            "An unknown verdict never counts as a blackout.",
            "Filters choose the counties and their counts, but all of a county’s tracked newspapers are looked at."
            if filters
            else None,
            headlines.left_out(view, filters, "county"),
        )
    )
    columns: Columns[County] = {
        "County": county_cell,
        "Every tracked newspaper in blackout": newspapers_cell,
        **{_ALL_MEDIA.get(title, title): column for title, column in count_columns().items()},
        "County code": lambda county: county.key,
    }
    show_table(view, "counties", "Counties", found, columns, per_page=15)


def state_cell(group: Group) -> Cell:
    return Cell(states.NAMES.get(group.key, "No known state"), roster_link(filters.replace("state", group.key)))


def show_states() -> None:
    frame.section("By state", "by-state")
    groups = sorted(groups_by(view, filters, "state"), key=lambda group: states.NAMES[group.key])
    stateless = filters.replace("state", UNKNOWN)
    if view.counts(stateless).outlets and UNKNOWN in (filters.values("state") or [UNKNOWN]):
        groups.append(Group(UNKNOWN, view.select(stateless), view.counts(stateless)))
    frame.note(f"A share needs at least {LEAST_FOR_A_SHARE} outlets read. Territories are here, but not on the map.")
    show_table(view, "states", "States", groups, {"State": state_cell, **count_columns()}, per_page=None)


view = frame.view()
filters = filters_in_force(view)
st.title("Where are the outlets in blackout?", anchor=False)
answer = headlines.how_widespread(groups_by(view, filters, "state"), view.counts(filters))
frame.lead_with_count(answer, view, filters, split_by="state")
filter_bar(view, ("state", "medium", "owner", "scope"))
if view.counts(filters).outlets:
    if show_chart(view, "map", filters):
        frame.note("Choose a state on the map, or a place in the tables, to see its outlets.")
    show_counties()
    show_states()
