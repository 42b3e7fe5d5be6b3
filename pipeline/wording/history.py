"""One outlet's months, spells and sampled stories in words."""

from datetime import datetime
from typing import NamedTuple

from pipeline.figures.losses import SAMPLE_IS_OLD
from pipeline.model.agents import CRAWLER
from pipeline.model.tables import Month, Outlet, Spell, Story
from pipeline.wording.formats import day, span


class MonthState(NamedTuple):
    key: str  # a CSS class
    sign: str  # so that colour is not all that tells them apart
    label: str


CRAWLER_OUT = MonthState("crawler", "X", "Wayback’s crawler shut out")
OLD_NAME_OUT = MonthState("old-name", "/", "Only the old name shut out")
NO_BLACKOUT = MonthState("clear", "o", "No blackout")
UNKNOWN = MonthState("unknown", "?", "Unknown")
MONTH_STATES = (CRAWLER_OUT, OLD_NAME_OUT, NO_BLACKOUT, UNKNOWN)


def month_state(month: Month) -> MonthState:
    if month.known_by is None or month.blackout is None:
        return UNKNOWN
    if not month.blackout:
        return NO_BLACKOUT
    return CRAWLER_OUT if CRAWLER in (month.blackout_agents or ()) else OLD_NAME_OUT


def spell(row: Spell) -> str:
    """Without its subject, which is the agent."""
    end = f"ended {span(row.ended_after, row.ended_by)}" if row.ended_by else f"still stood on {day(row.last_seen_at)}"
    return f"began {span(row.began_after, row.began_by)}, and {end}"


def story(row: Story) -> str:
    if row.saved is None:
        return "Unknown, as Wayback withholds its captures"
    if row.first_capture_at is None:
        return "Saved" if row.saved else f"Not saved: Wayback listed no capture on {day(row.checked_at)}"
    return f"{'Saved' if row.saved else 'Not saved within 14 days'}, first captured {day(row.first_capture_at)}"


def sample(rows: list[Story]) -> str:
    known = [row for row in rows if row.saved is not None]
    withheld = len(rows) - len(known)
    if not known:
        return "unknown, as Wayback withholds the captures"
    saved = f"{sum(bool(row.saved) for row in known)} of {len(known)} saved"
    return f"{saved}, and {withheld} unknown" if withheld else saved


def old_sample(seen_at: datetime, outlet: Outlet) -> str | None:
    """By the outlet's last check and not the clock, so that a release always reads the same."""
    if outlet.checked_at and outlet.checked_at - seen_at > SAMPLE_IS_OLD:
        return f"Our newest sample is from {day(seen_at)}, so it does not tell how things stand now."
    return None


def why_no_sample(outlet: Outlet) -> str:
    if outlet.handle is None:
        return "There is no sample. We take stories from News Homepages, which does not follow this outlet."
    if outlet.no_link_list:
        return "There is no sample. News Homepages saved no list of this homepage’s links in which we found a story."
    if outlet.sample_unconfirmed:
        return "There is no sample yet. Before we call a story unsaved, we ask Wayback again in a later run."
    return "There is no sample yet. We ask the Archive slowly, and have not finished with this outlet."
