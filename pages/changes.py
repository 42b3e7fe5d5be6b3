"""Week by week, what changed between our own checks."""

from collections import Counter, defaultdict
from datetime import date
from functools import partial

import streamlit as st

from pages.components import address, frame
from pages.components.columns import evidence_link
from pages.components.filter_bar import filter_bar, filters_in_force
from pages.components.tables import Cell, Columns, show_table
from pipeline.model import clock
from pipeline.model.tables import Change
from pipeline.web.diffs import diff_of
from pipeline.web.links import anchor
from pipeline.wording import formats, headlines, labels
from pipeline.wording.changes import KINDS

EVERY_WEEK = "all"


def by_week() -> dict[str, list[Change]]:
    """Newest week first, and within it the blackouts first. The last entry has them all."""
    chosen, order = view.domains(filters), {kind: at for at, kind in enumerate(KINDS)}
    weeks = defaultdict(list)
    for change in sorted(
        (c for c in view.tables.changes if c.domain in chosen), key=lambda c: (order[c.kind], c.domain)
    ):
        weeks[clock.week_start(change.at).date().isoformat()].append(change)
    newest_first = dict(sorted(weeks.items(), reverse=True))
    return newest_first | {EVERY_WEEK: [change for week in newest_first.values() for change in week]} if weeks else {}


def week_name(week: str) -> str:
    return "All weeks" if week == EVERY_WEEK else f"Week of {formats.day(date.fromisoformat(week))}"


def name_of(change: Change) -> str:
    return f"{change.domain}-{anchor(change)}"


def change_cell(week: str, change: Change) -> Cell:
    """The link names the week, which is otherwise the latest one whenever it is opened."""
    here = {"week": week, "changes_page": st.query_params.get("changes_page"), "change": name_of(change)}
    return Cell(KINDS[change.kind].label, address.link(here, to="the-change"))


def when_cell(change: Change) -> Cell:
    return Cell(headlines.capitalised(formats.span(change.before_at, change.at)), order=change.at)


def show_week(week: str, changes: list[Change]) -> None:
    outlets = view.ever_listed
    columns: Columns[Change] = {
        "Outlet": lambda change: Cell(view.name(change.domain), evidence_link(change.domain)),
        "Change": partial(change_cell, week),
        "When": when_cell,
        "State": lambda change: outlets[change.domain].state,
        "Owner": lambda change: labels.owner_label(outlets[change.domain]),
        "Domain": lambda change: change.domain,
    }
    show_table(view, "changes", "Changes", changes, columns, per_page=10)
    asked = st.query_params.get("change", "")
    change = next((c for c in changes if asked.startswith(c.domain) and name_of(c) == asked), changes[0])
    frame.section("The lines that changed", "the-change")
    diff = diff_of(view, change.before_sha256, change.after_sha256)
    frame.show_part("change", view.name(change.domain), change, diff, frame.links().change(change))


def show_summary(week: str, changes: list[Change]) -> None:
    kinds = Counter(change.kind for change in changes)
    listed = ", ".join(f"{kind.label.lower()} ({kinds[name]:,})" for name, kind in KINDS.items() if kinds[name])
    latest = view.last_good_run and clock.week_start(view.last_good_run).date()
    more = headlines.among(view, filters)
    if latest and latest.isoformat() not in weeks:
        more = headlines.joined(
            more, f"The latest run, in the week of {formats.day(latest)}, found no change in these."
        )
    frame.lead(f"{week_name(week)}: {formats.count(len(changes), 'change')}. {headlines.capitalised(listed)}.", more)


view = frame.view()
filters = filters_in_force(view)
weeks = view.remember(("weeks", filters), by_week)

st.title("What changed, week by week", anchor=False)
answer = st.container()
filter_bar(view, ("q", "state", "owner", "scope"))
if weeks:
    options = {week: f"{week_name(week)}: {formats.count(len(each), 'change')}" for week, each in weeks.items()}
    week = address.choice("week", "Week", options, width=420)
    with answer:
        show_summary(week, weeks[week])
    show_week(week, weeks[week])
else:
    with answer:
        frame.lead("We have seen no change among these outlets.", "It takes two of our own checks to see one.")

frame.section("Follow these changes", "feed")
feed = frame.links().whole.feed(filters) or ""
frame.paragraph(
    "Give a feed reader this address. It keeps the filters above.",
    {"Open the Atom feed": frame.links().feed(filters) or ""},
)
frame.copyable(feed)
frame.note(
    "A change is a difference in the verdict between two of our own checks, or in whether Wayback shows old captures. "
    "Edits that leave the verdict alone are on the outlet’s own page."
)
