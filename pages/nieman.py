"""Our count by Nieman Lab's definition, beside its figures and beside our own measure."""

import streamlit as st

from pages.components import frame
from pages.components.columns import outlet_columns, roster_link
from pages.components.tables import Cell, Columns, show_table
from pipeline.figures.filters import Filters
from pipeline.figures.nieman import PUBLISHED, Comparison, Figure
from pipeline.model.agents import ARCHIVE_AGENTS
from pipeline.model.tables import Outlet
from pipeline.roster.nieman import URL
from pipeline.wording import formats, headlines


def our_figures() -> list[Figure]:
    who, when = "Fictional demo" if view.fictional else "This tracker", headlines.as_of(counts)
    sample = f"The {formats.count(ours.read, 'US outlet')} that we read"
    return [
        Figure(who, when, ours.january, None, sample, "January’s four"),
        Figure(who, when, ours.theirs, ours.theirs_local, sample, "May’s list"),
        Figure(who, when, ours.blackout, None, sample, f"Ours: a blackout of {' or '.join(ARCHIVE_AGENTS)}"),
    ]


def show_figures(figures: list[Figure]) -> None:
    columns: Columns[Figure] = {
        "Who": lambda figure: Cell(figure.who, note=figure.when),
        "Count": lambda figure: figure.outlets,
        "Agents": lambda figure: figure.agents,
        "Known to be local": lambda figure: figure.local,
        "Sample": lambda figure: figure.sample,
    }
    show_table(view, "figures", "Their counts and ours", figures, columns)


def show_agents() -> None:
    columns: Columns[str] = {
        "Agent": lambda agent: Cell(agent, roster_link(Filters().replace("agent", agent))),
        "By Nieman Lab’s definition": lambda agent: ours.by_agent[agent][0],
        "In blackout": lambda agent: ours.by_agent[agent][1],
    }
    frame.section("By agent", "by-agent")
    frame.note("Both columns are our counts. A blank means that the definition does not look at that name.")
    show_table(view, "agents", "Counts by agent", list(ours.by_agent), columns)


def show_only(name: str, title: str, why: str, outlets: list[Outlet], own: Columns[Outlet]) -> None:
    frame.section(f"{title}: {formats.count(len(outlets), 'outlet')}", f"{name}-list")
    frame.note(why)
    if outlets:
        show_table(view, name, title, outlets, outlet_columns(own), per_page=10)


def show_differences() -> None:
    show_only(
        "only-theirs",
        "Only their definition counts",
        "These restrict one of Nieman Lab’s agents by name, and are in no blackout by our definition.",
        ours.only_theirs,
        {"Their agents that it restricts": lambda outlet: ", ".join(outlet.nieman_agents)},
    )
    show_only(
        "only-ours",
        "Only our definition counts",
        "These are in blackout, by ia_archiver or by a rule for every crawler, and restrict none of their agents.",
        ours.only_ours,
        {"Shuts out": lambda outlet: ", ".join(outlet.blackout_agents)},
    )


view = frame.view()
ours, counts = view.remember("against Nieman Lab", lambda: Comparison.of(view.outlets)), view.counts()

st.title("Against Nieman Lab’s count", anchor=False)
if counts.read:
    frame.lead_with_count(
        f"By Nieman Lab’s definition we count {ours.theirs:,} of the {formats.count(ours.read, 'outlet')} that we "
        f"read, as of {headlines.as_of(counts)}. By our own, {ours.blackout:,} are in blackout. "
        f"{headlines.crawler_share(counts)}",
        view,
        Filters(),
        f"Both definitions: {ours.both:,}. Only theirs: {len(ours.only_theirs):,}. Only ours: {len(ours.only_ours):,}.",
    )
    show_figures([*PUBLISHED, *our_figures()])
    show_agents()
    show_differences()
else:
    frame.lead("No robots.txt has been read yet, so we have no count to set beside these.")
    show_figures(list(PUBLISHED))

frame.section("Why the figures differ", "why")
st.markdown(f"""
- **Sample.** January’s figure covers every country on News Homepages’ list. May’s adds sites that the reporters checked
  themselves, and we have no list of those. Ours is US outlets only, and leaves out any whose file we could not read.
- **Date.** Outlets add and lift rules. Nieman Lab’s figures are from two days, and ours is from our latest check.
- **Definition.** Nieman Lab counts a site that disallows at least one of its agents. We read that as a group that names
  the agent and has any `Disallow` in force, however narrow. Our *blackout* needs the whole site or its stories to be
  barred. It also counts `ia_archiver` and a site-wide rule for `*`, and leaves out names such as Archive-It.

The published figures are from [Nieman Lab’s article of May 20, 2026]({URL}) and its article of January 28.
{"They are real. Only the demo’s own counts are invented." if view.fictional else ""}
""")
