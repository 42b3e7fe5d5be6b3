"""Whether sampled stories reach the Wayback Machine."""

import streamlit as st

from pages.components import frame
from pages.components.charts import show_chart
from pages.components.columns import OUTLET, began, roster_link
from pages.components.filter_bar import filter_bar, filters_in_force
from pages.components.tables import Cell, Columns, show_table
from pipeline.figures.filters import UNKNOWN
from pipeline.figures.losses import LEAST_OUTLETS, Holding, Losses, Pool, Sampled, Standing, Tally, losses_among
from pipeline.model.agents import CRAWLER, OLD_NAME
from pipeline.wording import headlines, labels
from pipeline.wording import losses as words


def tally_cell(sample: Tally | None, dated: bool = True) -> Cell:
    if sample is None:
        return Cell(None)
    when = f"{sample.seen_at:%B %Y}" if dated else None
    if not sample.checked:
        return Cell("Withheld", note=when, order=-1)
    return Cell(f"{sample.saved} of {sample.checked}", note=when, order=sample.saved / sample.checked)


def share_cell(pool: Pool) -> Cell:
    if share := pool.share:
        return Cell(share.mean, note=words.interval(share))
    return Cell(None, note=f"{pool.saved} of {pool.checked} stories")


def owner_cell(holding: Holding) -> Cell:
    name = holding.owner and labels.chain_label(holding.owner, [each.outlet for each in holding.outlets])
    link = roster_link(filters.replace("owner", holding.owner or UNKNOWN))
    return Cell(name or "Owner unknown", link, words.stance(holding))


def show_sampled(name: str, title: str, outlets: list[Sampled], own: Columns[Sampled]) -> None:
    columns: Columns[Sampled] = {
        "Outlet": lambda each: OUTLET["Outlet"](each.outlet),
        "Saved in newest sample": lambda each: tally_cell(each.newest),
        f"Saved in {words.THEN}": lambda each: tally_cell(each.baseline, dated=False),
        **own,
        "Owner": lambda each: labels.owner_label(each.outlet),
    }
    if outlets:
        show_table(view, name, title, outlets, columns, per_page=10)
    else:
        frame.paragraph("There is none among these samples.")


def show_then_and_now(losses: Losses) -> None:
    frame.section(f"The same outlets, in {words.THEN} and since", "then-and-now")
    frame.paragraph(words.then_and_now(losses))
    if told := headlines.joined(words.unpaired(losses), words.shut_out_then(losses)):
        frame.note(told)
    show_chart(view, "stories", filters)


def show_owners(holdings: list[Holding]) -> None:
    frame.section("By owner", "by-owner")
    frame.note(
        f"The outlets with both samples. A share needs {LEAST_OUTLETS} of them, and has its 95% interval under it. "
        "An owner with outlets in both groups has a row for each."
    )
    columns: Columns[Holding] = {
        "Owner": owner_cell,
        "Saved in newest samples": lambda holding: share_cell(holding.now),
        f"Saved in {words.THEN}": lambda holding: share_cell(holding.then),
        "Outlets": lambda holding: len(holding.outlets),
        "Newest samples are from": lambda holding: words.months(holding.now),
    }
    show_table(view, "owners", "Stories saved, by owner", holdings, columns, per_page=15)


def show_leads(losses: Losses) -> None:
    lead = "Five stories say little about one outlet, so these are leads to check on each outlet’s page."
    frame.section("Leads: no blackout, yet no sampled story was saved", "leads-unsaved")
    frame.note(
        f"{lead} We do not know why. A firewall may turn the crawler away, the crawler may never have come, "
        "or robots.txt may have been different then."
    )
    status: Columns[Sampled] = {"Status": lambda each: OUTLET["Status"](each.outlet)}
    show_sampled("unsaved", "No blackout, and not saved", losses.lost_unasked, status)

    frame.section("Leads: asks the crawler to stay out, yet a story was saved", "leads-saved")
    frame.note(
        f"{lead} Anyone can ask Wayback to save a page, so this does not show that its crawler ignored the request. "
        f"Outlets that shut out only {OLD_NAME} are not listed, as Wayback says that it does not use that name."
    )
    since: Columns[Sampled] = {"Crawler shut out": lambda each: began(each.outlet, crawler_only=True)}
    show_sampled("saved", "Shut out, and saved anyway", losses.saved_anyway, since)


def show_who_is_counted(losses: Losses) -> None:
    frame.section("Who is counted", "counted")
    frame.note(
        headlines.joined(
            "Stories come from the links that News Homepages saves from each homepage.",
            words.SAVED_MEANS,
            "A withheld or failed answer is never counted as not saved.",
        ),
        {"What this can and cannot show": f"{frame.ROOT}method#what-is-lost"},
    )
    columns: Columns[Standing] = {"Group": words.STANDINGS.__getitem__, "Outlets": losses.standings.__getitem__}
    present = [standing for standing in Standing if losses.standings[standing]]
    show_table(view, "groups", "Outlets in each group", present, columns, None)
    if losses.sampled:
        frame.section("Every sampled outlet", "every-sample")
        group: Columns[Sampled] = {"Group": lambda each: words.STANDINGS[each.standing]}
        show_sampled("sampled", "Sampled outlets", losses.sampled, group)


view = frame.view()
filters = filters_in_force(view)
losses = losses_among(view, filters)
st.title("What is lost", anchor=False)
if losses.standings:
    frame.lead(
        headlines.joined("With these filters:" if filters else None, words.headline(losses)),
        headlines.joined(
            words.difference(losses), words.caveats(losses, losses.compared), words.chosen_by_outcome(filters)
        ),
    )
    unsaved = filters.replace("agent", CRAWLER).replace("stories", "none_saved")
    if view.counts(unsaved).outlets:
        frame.paragraph(
            "", {"See the outlets that shut out the crawler and had no sampled story saved": roster_link(unsaved)}
        )
else:
    frame.lead(headlines.no_match(filters))
filter_bar(view, ("state", "owner", "medium"))
if not losses.standings:
    st.stop()
if losses.shares:
    show_then_and_now(losses)
if holdings := losses.by_owner:
    show_owners(holdings)
if losses.compared:
    show_leads(losses)
show_who_is_counted(losses)
