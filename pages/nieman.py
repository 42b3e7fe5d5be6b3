"""Our count by Nieman Lab's definition, beside its figures and beside our own measure."""

from collections.abc import Iterator
from functools import partial

import streamlit as st

from pages.components import frame
from pages.components.columns import outlet_columns, roster_link
from pages.components.month_parts import by_position, compare_link, file_cell
from pages.components.tables import Cell, Columns, show_table
from pipeline.figures.filters import Filters
from pipeline.figures.months import grid_of
from pipeline.figures.nieman import ARTICLES, Comparison, Figure, recount
from pipeline.model.agents import ARCHIVE_AGENTS
from pipeline.model.tables import Outlet
from pipeline.roster.nieman import URL
from pipeline.wording import formats, headlines, months


def our_name() -> str:
    return "Our count (fictional demo)" if view.fictional else "Our count"


def beside_theirs() -> Iterator[Figure]:
    for article in ARTICLES:
        yield article.figure
        if found := recounts.get(article.month):
            yield Figure(
                who=our_name(),
                when=months.name(article.month),
                outlets=len(found.counted),
                local=found.local,
                sample=f"The {formats.count(found.tally.known, 'US outlet')} known in that month",
                agents="Those of that month’s article",
            )


def todays_figures() -> list[Figure]:
    who, when = our_name(), headlines.as_of(counts)
    sample = f"The {formats.count(ours.read, 'US outlet')} that we read"
    return [
        Figure(who, when, ours.january, None, sample, "January’s four"),
        Figure(who, when, ours.theirs, ours.theirs_local, sample, "May’s list"),
        Figure(who, when, ours.blackout, None, sample, f"Ours: a blackout of {' or '.join(ARCHIVE_AGENTS)}"),
    ]


def show_recounted() -> None:
    def file(month: str, at: int) -> Cell:
        return file_cell(grid_of(view).row(at, month), ", ".join(recounts[month].counted.get(at, ["None of them"])))

    positions = sorted({at for found in recounts.values() for at in found.counted})
    frame.section(f"Whom we count in either month: {formats.count(len(positions), 'outlet')}", "recounted-list")
    frame.note(
        "Each month names the article’s crawlers that the outlet restricted, and leads to the file.",
        {"Compare the two months by our definition": compare_link(Filters(), ARTICLES[0].month, ARTICLES[-1].month)},
    )
    if positions:
        columns = by_position(view, {formats.month(month): partial(file, month) for month in recounts})
        show_table(view, "recounted", "Outlets in the recounts", positions, columns, per_page=10)


def show_figures(name: str, title: str, figures: list[Figure]) -> None:
    columns: Columns[Figure] = {
        "Who": lambda figure: Cell(figure.who, note=figure.when),
        "Count": lambda figure: figure.outlets,
        "Crawlers looked for": lambda figure: figure.agents,
        "Known to be local": lambda figure: figure.local,
        "Sample": lambda figure: figure.sample,
    }
    show_table(view, name, title, figures, columns)


def show_agents() -> None:
    columns: Columns[str] = {
        "Crawler": lambda agent: Cell(agent, roster_link(Filters().replace("agent", agent))),
        "By Nieman Lab’s definition": lambda agent: ours.by_agent[agent][0],
        "In blackout": lambda agent: ours.by_agent[agent][1],
    }
    frame.section("By crawler", "by-agent")
    frame.note("Both columns are our counts. A blank means that the definition does not look at that name.")
    show_table(view, "agents", "Counts by crawler", list(ours.by_agent), columns)


def show_only(name: str, title: str, why: str, outlets: list[Outlet], own: Columns[Outlet]) -> None:
    frame.section(f"{title}: {formats.count(len(outlets), 'outlet')}", f"{name}-list")
    frame.note(why)
    if outlets:
        show_table(view, name, title, outlets, outlet_columns(own), per_page=10)


def show_differences() -> None:
    show_only(
        "only-theirs",
        "Only their definition counts",
        "These restrict a crawler on Nieman Lab’s list by name, and are in no blackout by our definition.",
        ours.only_theirs,
        {"Crawlers that it restricts": lambda outlet: ", ".join(outlet.nieman_agents)},
    )
    show_only(
        "only-ours",
        "Only our definition counts",
        "These are in blackout, by ia_archiver or by a rule for every crawler, and restrict none on their list.",
        ours.only_ours,
        {"Shuts out": lambda outlet: ", ".join(outlet.blackout_agents)},
    )


def show_today() -> None:
    frame.section("Today, by both definitions", "today")
    frame.paragraph(
        f"By Nieman Lab’s definition we count {ours.theirs:,} of the {formats.count(ours.read, 'outlet')} that we "
        f"read, as of {headlines.as_of(counts)}. By our own, {ours.blackout:,} are in blackout. "
        f"{headlines.crawler_share(counts)}"
    )
    overlap = (
        f"Both definitions: {ours.both:,}. Only theirs: {len(ours.only_theirs):,}. Only ours: {len(ours.only_ours):,}."
    )
    frame.note(headlines.joined(overlap, headlines.caveats(counts)))
    show_figures("today-figures", "Our counts today", todays_figures())
    show_agents()
    show_differences()


def explain() -> None:
    frame.section("Why the totals differ", "why")
    st.markdown(f"""
- **Their sample.** Both articles start from News Homepages’ list. May’s adds sites that the reporters checked
  themselves, and we have no list of those. Our roster also has outlets from other sources.
- **Their non-US sites.** About 275 of that list’s 1,167 sites are outside the US. We track US outlets only.
- **Our unknown months.** We leave out an outlet where no copy of its robots.txt speaks for the month, and until we have
  read its history. Any of those may have been blocking.
- **The day.** Their figures are from two days. Ours take each month’s last copy.
- **The definition.** Nieman Lab counts a site that disallows any crawler on its list. We take that to mean
  that robots.txt names the crawler and closes anything to it, even one folder. Our *blackout* needs the whole site or
  its stories to be closed. It also counts the old name `ia_archiver`, and sites that shut out all crawlers at once. It
  leaves out the Archive’s other crawlers, such as Archive-It.

The published figures are from [Nieman Lab’s article of May 20, 2026]({URL}) and its article of January 28.
{"They are real. Only the demo’s own counts are invented." if view.fictional else ""}
""")


view = frame.view()
ours, counts = view.remember("against Nieman Lab", lambda: Comparison.of(view.outlets)), view.counts()
recounts = view.remember("recounts", lambda: {a.month: found for a in ARTICLES if (found := recount(view, a))})
back_fill = grid_of(view).back_fill

st.title("Against Nieman Lab’s count", anchor=False)
if recounts:
    told = headlines.joined(*map(months.recounted, recounts.values()))
    frame.lead(told, headlines.joined(months.progress(back_fill), months.unfinished(back_fill.total - back_fill.done)))
elif counts.read:
    frame.lead("We know no outlet’s January or May 2026 yet, so we can only count today.", months.progress(back_fill))
else:
    frame.lead("No robots.txt has been read yet, so we have no count to set beside these.")
show_figures("figures", "Their counts and ours", list(beside_theirs()))
for each in recounts.values():
    frame.note(months.recount_basis(each))
explain()
if recounts:
    show_recounted()
if counts.read:
    show_today()
