"""The headline figures for any set of outlets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from pipeline.model.agents import CRAWLER
from pipeline.model.tables import Outlet
from pipeline.model.terms import Basis, Status


@dataclass(frozen=True)
class Counts:
    outlets: int
    statuses: dict[Status, int]
    read: int  # those whose blackout is known, one way or the other
    blackout: int
    crawler: int
    carried: int
    carried_blackout: int
    general_only: int
    stories_only: int
    days: tuple[datetime, datetime] | None  # the oldest and the newest of their latest checks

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
            general_only=sum((o.robots_status, o.basis) == (Status.PARTIAL, Basis.WILDCARD) for o in read),
            stories_only=sum(outlet.robots_status == Status.PARTIAL for outlet in dark),
            days=(min(times), max(times)) if times else None,
        )

    @property
    def unknown(self) -> int:
        return self.outlets - self.read
