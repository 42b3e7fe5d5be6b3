"""Chains ranked by outlets in blackout, and who shares a file with whom."""

from collections import Counter

import streamlit as st

from pages.components import frame
from pages.components.filter_bar import filter_bar, kept, open_outlet, open_roster
from pages.components.tables import COUNT_COLUMNS, STATUS, button_table, count_cells
from pipeline.charts import owners_chart
from pipeline.charts.rows import frame_of
from pipeline.figures.counts import Counts
from pipeline.figures.groups import grouped, identical_files, odd_ones_out
from pipeline.model.tables import Outlet
from pipeline.model.text import printable
from pipeline.wording import headlines, labels


def show_ranking(group_counts: dict[str, Counts]) -> None:
    rows = [
        {
            "Outlets": "Outlets",
            "Owner": labels.chain_label(owner, chains[owner]),
            **count_cells(counts),
            "Began": headlines.when_begun(chains[owner]),
            "Source for the owner": "; ".join(
                f"{source}: {n}" for source, n in Counter(o.owner_source for o in chains[owner]).most_common()
            ),
        }
        for owner, counts in group_counts.items()
    ]
    if (clicked := button_table(frame_of(rows), "owners", columns=COUNT_COLUMNS)) is not None:
        open_roster(kept().replace("owner", list(group_counts)[clicked]))
    st.caption(
        "Model-labelled owners come from a language model’s knowledge, and no person has checked them. "
        "News Homepages’ tags can be out of date. A share is given only where at least ten outlets were read."
    )


def show_members(members: list[tuple[Outlet, str | None]], about: str, key: str) -> None:
    rows = [
        {"Evidence": "Evidence", "Outlet": o.name, "Status": labels.status_label(o), about: text} for o, text in members
    ]
    if (clicked := button_table(frame_of(rows), key, most_rows=8, columns={"Status": STATUS})) is not None:
        open_outlet(members[clicked][0].domain)


def show_odd_ones(owners: list[str]) -> None:
    st.header("Outlets that differ from their chain", anchor=False)
    owner = st.selectbox("Chain", owners, format_func=printable, width=420)
    if odd := odd_ones_out(chains[owner]):
        show_members([(o, headlines.how_it_differs(o, usual)) for o, usual in odd], "How it differs", "odd")
    elif odd is None:
        st.info("Too few were read, or no stance has a majority to differ from.")
    else:
        st.info("All that were read take the same stance.")


def describe(group: list[Outlet]) -> str:
    owners = Counter(labels.owner_label(outlet) or "owner unknown" for outlet in group).most_common()
    whose = f"{owners[0][0]} and others" if len(owners) > 1 else owners[0][0]
    stance = "in blackout" if group[0].blackout else "no blackout"
    return printable(f"{len(group):,} outlets, {stance}: {whose} ({(group[0].robots_sha256 or '')[:8]})")


def show_identical(outlets: list[Outlet]) -> None:
    st.header("Outlets that serve an identical robots.txt", anchor=False)
    groups = {describe(group): group for group in identical_files(outlets)}
    if not groups:
        st.info("No two of the files that we have read are the same, byte for byte.")
        return
    st.caption("The same bytes suggest a shared publishing system. They do not prove a shared owner.")
    group = groups[st.selectbox(f"File ({len(groups):,} are shared)", list(groups), width=620)]
    show_members([(outlet, labels.owner_label(outlet)) for outlet in group], "Owner", "identical")


view = frame.view()
st.title("Which chains shut the Archive out?", anchor=False)
filters = filter_bar(view, ("state", "scope"))
outlets = view.select(filters)
chains = grouped(outlets, "owner")
unranked = {owner: Counts.of(chain) for owner, chain in chains.items()}
ranked = dict(sorted(unranked.items(), key=lambda pair: (-pair[1].blackout, -pair[1].outlets)))
unowned = Counts.of([outlet for outlet in outlets if outlet.owner is None])

frame.show_counts(view.counts(filters), headlines.left_aside(unowned, "no known owner"))
if ranked:
    st.altair_chart(owners_chart.bars({labels.chain_label(owner, chains[owner]): ranked[owner] for owner in ranked}))
    show_ranking(ranked)
    show_odd_ones(list(ranked))
else:
    st.info("None of these outlets has a known owner.")
show_identical(outlets)
