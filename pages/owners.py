"""Chains ranked by outlets in blackout, and who shares a file with whom."""

from collections import Counter

import streamlit as st

from pages.components import address, frame
from pages.components.charts import show_chart
from pages.components.columns import count_columns, outlet_columns, roster_link
from pages.components.filter_bar import filter_bar, filters_in_force
from pages.components.tables import Cell, Columns, show_table
from pipeline.figures.groups import LEAST_FOR_A_SHARE, Group, groups_by, identical_files, odd_ones_out
from pipeline.figures.starts import Start, starts_of
from pipeline.model.agents import CRAWLER, OLD_NAME
from pipeline.model.tables import Outlet
from pipeline.wording import formats, headlines, labels

HASH_SHOWN = 12


def owner_cell(chain: Group) -> Cell:
    sources = Counter(labels.owner_credit(outlet.owner_source) for outlet in chain.outlets).most_common()
    note = sources[0][0] if len(sources) == 1 else "; ".join(f"{source} ({number:,})" for source, number in sources)
    return Cell(chain.key, roster_link(filters.replace("owner", chain.key)), note)


def starts(chain: Group) -> list[Start]:
    """The crawler's, where it is shut out at all."""
    return starts_of(chain.outlets, crawler_only=True) or starts_of(chain.outlets)


def first_cell(chain: Group) -> Cell:
    if not (told := headlines.first_begun(starts(chain))):
        return Cell(None)
    either = headlines.first_begun(starts_of(chain.outlets))
    note = f"Old name earlier: {either}" if either != told else None if chain.counts.crawler else "Old name only"
    return Cell(headlines.capitalised(told), note=note, order=min(start.by for start in starts(chain)))


def half_cell(chain: Group) -> Cell:
    by = headlines.half_begun(starts(chain))
    return Cell(by and f"By {formats.day(by)}", order=by)


def show_ranking(chains: list[Group]) -> None:
    frame.section("Every owner", "every-owner")
    frame.note(
        "Model-labelled owners come from a language model’s knowledge, and no person has checked them. "
        f"A share needs at least {LEAST_FOR_A_SHARE} outlets read. "
        f"Dates are for {CRAWLER}, unless marked as for its old name, {OLD_NAME}."
    )
    dates = {"First began": first_cell, "Half had begun": half_cell}
    show_table(view, "owners", "Owners", chains, {"Owner": owner_cell, **count_columns(dates)}, None)


def show_odd_ones(chains: dict[str, Group]) -> None:
    frame.section("Outlets that differ from their chain", "odd-ones")
    odd = odd_ones_out(chains[address.choice("chain", "Chain", {owner: owner for owner in chains}, width=420)].outlets)
    if odd:
        how = {outlet.domain: headlines.how_it_differs(outlet, usual) for outlet, usual in odd}
        columns: Columns[Outlet] = outlet_columns({"How it differs": lambda outlet: how[outlet.domain]})
        show_table(view, "differing", "Outlets that differ", [outlet for outlet, _ in odd], columns, per_page=10)
    elif odd is None:
        frame.paragraph("Too few were read, or no stance has a majority to differ from.")
    else:
        frame.paragraph("All that were read take the same stance.")


def describe(short_hash: str, group: list[Outlet]) -> str:
    owners = Counter(labels.owner_label(outlet) or "owner unknown" for outlet in group).most_common()
    whose = f"{owners[0][0]} and others" if len(owners) > 1 else owners[0][0]
    return f"{len(group):,} outlets, {headlines.VERDICTS[group[0].blackout].lower()}: {whose} ({short_hash})"


def show_identical() -> None:
    frame.section("Outlets that serve an identical robots.txt", "identical-files")
    groups = {(group[0].robots_sha256 or "")[:HASH_SHOWN]: group for group in identical_files(view.select(filters))}
    if not groups:
        frame.paragraph("No two of the files that we have read are the same, byte for byte.")
        return
    frame.note("The same bytes suggest a shared publishing system. They do not prove a shared owner.")
    options = {short_hash: describe(short_hash, group) for short_hash, group in groups.items()}
    group = groups[address.choice("file", "File", options, width=620)]
    show_table(view, "identical", "Outlets with this file", group, outlet_columns({}), per_page=10)


view = frame.view()
filters = filters_in_force(view)
counts, chains = view.counts(filters), groups_by(view, filters, "owner")
st.title("Which chains shut the Archive out?", anchor=False)
frame.lead_with_count(headlines.first_chain(chains), view, filters, split_by="owner")
filter_bar(view, ("state", "medium", "scope"))
if not counts.outlets:
    st.stop()
if chains:
    show_chart(view, "owners", filters)
    show_ranking(chains)
    show_odd_ones({chain.key: chain for chain in chains})
else:
    frame.paragraph("None of these outlets has a known owner.", {"See them on the roster": roster_link(filters)})
show_identical()
