"""Our count by Nieman Lab's definition, beside the figures that it published."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.months import Tally, finished, grid_of, tallies
from pipeline.model.agents import ALL_AGENTS, ARCHIVE_AGENTS, CRAWLER, NIEMAN_AGENTS
from pipeline.model.tables import Outlet
from pipeline.model.terms import RosterSource, Scope

JANUARY_AGENTS = frozenset({"archive-it", CRAWLER, "ia_archiver-web.archive.org", "special_archiver"})


class Figure(NamedTuple):
    who: str
    when: str
    outlets: int
    local: int | None
    sample: str
    agents: str


class Article(NamedTuple):
    month: str
    agents: frozenset[str]
    figure: Figure


# As in Nieman Lab's two articles.
ARTICLES = (
    Article(
        month="2026-01",
        agents=JANUARY_AGENTS,
        figure=Figure(
            who="Nieman Lab",
            when="Jan 28, 2026",
            outlets=241,
            local=None,
            sample="The 1,167 sites of News Homepages’ list, in all countries",
            agents="Archive-It, archive.org_bot, ia_archiver-web.archive.org, Special_archiver",
        ),
    ),
    Article(
        month="2026-05",
        agents=frozenset(NIEMAN_AGENTS),
        figure=Figure(
            who="Nieman Lab",
            when="May 20, 2026",
            outlets=382,
            local=342,
            sample="News Homepages’ list, and sites that the reporters checked",
            agents="January’s four, and three names of the Archive’s Heritrix software",
        ),
    ),
)


@dataclass(frozen=True)
class Recount:
    """An article's month by that article's own agents, among outlets whose back-fill is finished."""

    article: Article
    tally: Tally
    counted: dict[int, list[str]]  # by position in the roster: which of those agents it restricts
    local: int
    on_their_list: int  # News Homepages', which both articles began from


def recount(tables: IndexedTables, article: Article) -> Recount | None:
    """None if no outlet is known in that month."""
    grid, positions = grid_of(tables), finished(tables, Filters())
    tally = next((tally for tally in tallies(grid, positions) if tally.month == article.month and tally.known), None)
    if tally is None:
        return None
    named = zip(positions.tolist(), grid.values("nieman_agents", positions, article.month), strict=True)
    counted = {at: theirs for at, agents in named if (theirs := sorted(article.agents.intersection(agents or ())))}
    outlets = [tables.outlets[at] for at in counted]
    return Recount(
        article=article,
        tally=tally,
        counted=counted,
        local=sum(outlet.scope == Scope.LOCAL for outlet in outlets),
        on_their_list=sum(RosterSource.SITE_LIST in outlet.listed_by for outlet in outlets),
    )


@dataclass(frozen=True)
class Comparison:
    read: int
    theirs: int  # by May's agents
    theirs_local: int
    january: int
    blackout: int
    only_theirs: list[Outlet]
    only_ours: list[Outlet]
    by_agent: dict[str, tuple[int | None, int | None]]  # theirs and ours. None where a definition does not use it.

    @property
    def both(self) -> int:
        return self.theirs - len(self.only_theirs)

    @classmethod
    def of(cls, outlets: Iterable[Outlet]) -> Self:
        read = [outlet for outlet in outlets if outlet.blackout is not None]
        named = [outlet for outlet in read if outlet.nieman_agents]
        return cls(
            read=len(read),
            theirs=len(named),
            theirs_local=sum(outlet.scope == Scope.LOCAL for outlet in named),
            january=sum(not JANUARY_AGENTS.isdisjoint(outlet.nieman_agents) for outlet in named),
            blackout=sum(bool(outlet.blackout) for outlet in read),
            only_theirs=[outlet for outlet in named if not outlet.blackout],
            only_ours=[outlet for outlet in read if outlet.blackout and not outlet.nieman_agents],
            by_agent={
                agent: (
                    sum(agent in outlet.nieman_agents for outlet in named) if agent in NIEMAN_AGENTS else None,
                    sum(agent in outlet.blackout_agents for outlet in read) if agent in ARCHIVE_AGENTS else None,
                )
                for agent in ALL_AGENTS
            },
        )
