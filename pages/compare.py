"""Two months side by side: who began, who lifted, who stayed and who is unknown."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.components import address, frame
from pages.components.filter_bar import filter_bar, filters_in_force
from pages.components.month_parts import FIRST_FILTERS, by_position, compare_link, count_crawler_only, file_cell
from pages.components.tables import Cell, Columns, show_table
from pipeline.figures.filters import UNKNOWN, Filters
from pipeline.figures.months import grid_of, series_among
from pipeline.figures.two_months import Course, Part, TwoMonths, two_months
from pipeline.model import states
from pipeline.model.agents import CRAWLER
from pipeline.wording import formats, headlines, history, labels, months

FROM, TO, SHOW = "from", "to", "show"
LATEST, CHANGED, ALL = "latest", "changed", "all"
USUAL_FROM = "2026-01"  # fixed, so that a link which leaves it out keeps its meaning
LISTS: dict[str, tuple[Course, ...]] = {
    CHANGED: (Course.BEGAN, Course.LIFTED),
    **{course: (course,) for course in Course},
    ALL: tuple(Course),
}


def choose_months() -> tuple[str, str]:
    latest = series_among(view, Filters(), crawler_only=False).latest  # so that no filter changes the month
    names = {month: months.name(month) for month in reversed(grid.months)}
    first = address.choice(FROM, "From", names, USUAL_FROM if USUAL_FROM in names else min(names), width=160)
    last = address.choice(TO, "To", {LATEST: "The latest"} | names, width=160)
    last = last if last in names else latest.month if latest else max(names)
    return min(first, last), max(first, last)


def subject(pair: TwoMonths) -> str:
    """For column titles, since a download has nothing else to say what was counted."""
    return f"Blackout of {CRAWLER}" if pair.crawler_only else "Blackout"


def show_outlets(pair: TwoMonths) -> None:
    def course(at: int) -> Cell:
        return Cell(months.COURSES[pair.course(at)])

    def file(month: str, at: int) -> Cell:
        row = grid.row(at, month)
        return file_cell(row, history.month_state(row).label)

    def diff(at: int) -> Cell:
        before, after = (grid.row(at, month).sha256 for month in pair.months)
        if not (before and after) or before == after:
            return Cell("The same file" if before and after else None)
        return Cell("What changed", frame.links().diff(view.outlets[at].domain, before, after))

    frame.section("The outlets", "the-outlets")
    courses = {course.value: label for course, label in months.COURSES.items()}
    lists = {CHANGED: "Began or lifted", **courses, ALL: "All"}
    shown = address.switch(SHOW, "Show", lists)
    if not (positions := pair.positions(LISTS[shown])):
        frame.paragraph("There are none.", {"Show all": address.link({SHOW: ALL})} if shown != ALL else None)
        return
    files = {formats.month(month): partial(file, month) for month in pair.months}
    columns = by_position(view, {subject(pair): course, **files, "Diff": diff})
    show_table(
        view,
        "compared",
        f"{subject(pair)}, {' to '.join(files)}: {lists[shown].lower()}",
        positions,
        columns,
        per_page=15,
    )


def show_parts(pair: TwoMonths, key: str, label: Callable[[str, Part], str]) -> None:
    def link(part: Part, shown: str) -> str:
        narrowed = filters.replace(key, part.key or UNKNOWN)
        return f"{compare_link(narrowed, *pair.months, pair.crawler_only, show=shown)}#the-outlets"

    def name(part: Part) -> Cell:
        return Cell(label(part.key, part) if part.key else f"No known {key}", link(part, ALL))

    def taking(course: Course, part: Part) -> Cell:
        number = part.shift.of(course)
        return Cell(number if part.shift.compared or number else None, link(part, course) if number else None)

    first, last = map(formats.month, pair.months)
    columns: Columns[Part] = {
        key.capitalize(): name,
        **{title: partial(taking, course) for course, title in months.COURSES.items()},
        f"{subject(pair)}, {first}": lambda part: part.shift.before if part.shift.compared else None,
        f"{subject(pair)}, {last}": lambda part: part.shift.after if part.shift.compared else None,
        "Known in both": lambda part: part.shift.compared,
    }
    frame.section(f"By {key}", f"by-{key}")
    show_table(
        view, f"compared-{key}s", f"Counts by {key}, {first} to {last}", pair.parts(view, key), columns, per_page=10
    )


def owner_label(owner: str, part: Part) -> str:
    return labels.chain_label(owner, [view.outlets[at] for at in part.positions.tolist()])


view = frame.view()
filters, grid = filters_in_force(view), grid_of(view)
series = series_among(view, filters, crawler_only=False)
st.title("Who began, and who lifted?", anchor=False)
if series.latest is None:
    frame.lead(
        months.no_count(series) if series.chosen else headlines.no_match(filters), months.progress(series.back_fill)
    )
    filter_bar(view, FIRST_FILTERS)
    if series.chosen:
        frame.paragraph(
            "Our own weekly checks do not wait for that:", {"see what changed": f"{frame.ROOT}changes{filters.query}"}
        )
    st.stop()

answer = st.container()
with st.container(horizontal=True):
    chosen = two_months(view, filters, choose_months(), count_crawler_only())
filter_bar(view, FIRST_FILTERS)
with answer:
    today = months.today(view.counts(filters), chosen.crawler_only)
    frame.lead(
        headlines.joined(headlines.with_filters(filters), months.comparison(chosen), today),
        headlines.joined(months.left_out(chosen), months.chosen_by_verdict(filters)),
    )
show_outlets(chosen)
show_parts(chosen, "owner", owner_label)
show_parts(chosen, "state", lambda code, _: states.NAMES.get(code, code))
frame.note(
    headlines.joined(
        "A month is judged by its last copy of robots.txt. A blackout that came and went between the two is not shown.",
        months.progress(series.back_fill),
    )
)
