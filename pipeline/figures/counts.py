"""The headline figures for any set of outlets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pipeline.model.agents import CRAWLER
from pipeline.model.tables import Outlet
from pipeline.model.terms import Status
from pipeline.wording import formats


@dataclass(frozen=True)
class Counts:
    outlets: int
    statuses: dict[str, int]
    read: int  # those whose blackout is known, one way or the other
    blackout: int
    crawler: int
    carried: int
    carried_blackout: int
    general_only: int
    stories_only: int
    checked: str | None  # the day of their latest checks, or the days that those span

    @classmethod
    def of(cls, outlets: Sequence[Outlet]) -> Self:
        statuses = Counter([outlet.robots_status for outlet in outlets])
        read = [outlet for outlet in outlets if outlet.blackout is not None]
        dark = [outlet for outlet in read if outlet.blackout]
        times = [outlet.checked_at for outlet in read if outlet.checked_at]
        return cls(
            outlets=len(outlets),
            statuses={status: statuses[status] for status in Status},
            read=len(read),
            blackout=len(dark),
            crawler=sum(CRAWLER in outlet.blackout_agents for outlet in dark),
            carried=sum(outlet.fail_streak > 0 for outlet in read),
            carried_blackout=sum(outlet.fail_streak > 0 for outlet in dark),
            general_only=sum(outlet.robots_status == "partial" and outlet.basis == "wildcard" for outlet in read),
            stories_only=sum(outlet.robots_status == "partial" for outlet in dark),
            checked=formats.days(min(times), max(times)) if times else None,
        )

    @property
    def unknown(self) -> int:
        return self.outlets - self.read

    @property
    def finding(self) -> str:
        if not self.read:
            return "We have no recent robots.txt for these outlets, so there is no count."
        if self.read == 1:
            return f"The one outlet that we read is {'not ' * (not self.blackout)}in blackout as of {self.checked}."
        return (
            f"{self.blackout:,} of the {self.read:,} outlets whose robots.txt we read "
            f"{'is' if self.blackout == 1 else 'are'} in blackout as of {self.checked}, "
            "asking the Internet Archive to stay out."
        )

    @property
    def crawler_share(self) -> str:
        if not self.blackout:
            return ""
        who = f"{self.crawler:,} of them shut{'s' * (self.crawler == 1)}"
        if self.blackout == 1:
            who = "It shuts" if self.crawler else "It does not shut"
        return f"{who} out {CRAWLER}, the Archive’s own crawler."

    @property
    def headline(self) -> str:
        return f"{self.finding} {self.crawler_share}".strip()

    @property
    def carried_over(self) -> str:
        verdicts = f"{formats.count(self.carried, 'verdict')}, {self.carried_blackout:,} of them in blackout"
        return f"Carried over from an earlier check: {verdicts}." if self.carried else ""

    @property
    def caveats(self) -> str:
        left_out = f"Left out for want of a recent file: {formats.count(self.unknown, 'outlet')}."
        return f"{self.carried_over} {left_out if self.read and self.unknown else ''}".strip()
