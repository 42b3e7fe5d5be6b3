"""Whether sampled stories were saved, at outlets that shut out the Archive's crawler and at those that do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

import pyarrow.compute as pc

from pipeline.derive.stories import BASELINE, SAVED_WITHIN
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.shares import Share
from pipeline.model.agents import CRAWLER
from pipeline.model.columns import from_arrow, plain_values
from pipeline.model.tables import Outlet, Spell

LEAST_OUTLETS = 3  # for a share
# A new sample is due every three months, and takes five weeks to be published.
SAMPLE_IS_OLD = timedelta(days=92 + 35)


class Standing(Enum):
    """The group that an outlet is compared in, or why it is in neither."""

    SHUT_OUT = auto()
    CONTROL = auto()
    SHUT_OUT_SINCE = auto()
    NO_VERDICT = auto()
    WITHHELD = auto()
    NO_HANDLE = auto()
    NO_LIST = auto()
    NOT_YET = auto()


GROUPS = (Standing.SHUT_OUT, Standing.CONTROL)


@dataclass(frozen=True, slots=True)
class Tally:
    """One sample, without the stories that the index withholds."""

    seen_at: datetime
    checked: int
    saved: int
    last_saved_at: datetime | None  # the latest of the saved stories' first captures


@dataclass(frozen=True, slots=True)
class Sampled:
    outlet: Outlet
    standing: Standing
    newest: Tally
    baseline: Tally | None  # only if it has a story to count, and is not itself the newest
    lifted: bool  # it lets the crawler in, but may not have when its newest sample's stories were new
    shut_out_then: bool  # it is known to have shut out the crawler at its baseline

    @property
    def saved_after_the_rule(self) -> bool:
        """A story can be older than the rule, and a capture from before the rule is no surprise."""
        saved_at, shut_at = self.newest.last_saved_at, self.outlet.crawler_blocked_by
        return bool(saved_at and shut_at and saved_at > shut_at)


@dataclass(frozen=True)
class Pool:
    """One sample from each of some outlets."""

    samples: list[Tally]

    @property
    def outlets(self) -> int:
        return len(self.samples)

    @property
    def checked(self) -> int:
        return sum(sample.checked for sample in self.samples)

    @property
    def saved(self) -> int:
        return sum(sample.saved for sample in self.samples)

    @property
    def share(self) -> Share | None:
        """Each outlet counts once, however many stories it has."""
        shares = [sample.saved / sample.checked for sample in self.samples]
        return Share.over(shares) if len(shares) >= LEAST_OUTLETS else None


def newest_of(outlets: Iterable[Sampled]) -> Pool:
    return Pool([each.newest for each in outlets])


@dataclass(frozen=True)
class ThenAndNow:
    """The same outlets at the baseline and in their newest samples."""

    outlets: list[Sampled]

    @property
    def then(self) -> Pool:
        return Pool([each.baseline for each in self.outlets if each.baseline])

    @property
    def now(self) -> Pool:
        return newest_of(self.outlets)


@dataclass(frozen=True)
class Holding(ThenAndNow):
    """One owner's outlets in one group."""

    owner: str | None
    standing: Standing


@dataclass(frozen=True)
class Losses:
    standings: Counter[Standing]  # of every outlet
    sampled: list[Sampled]
    unconfirmed: int  # outlets with a sample that waits for a second empty answer
    recorded_at: datetime

    def group(self, standing: Standing) -> list[Sampled]:
        return [each for each in self.sampled if each.standing == standing]

    @property
    def compared(self) -> list[Sampled]:
        return [each for each in self.sampled if each.standing in GROUPS]

    @property
    def paired(self) -> list[Sampled]:
        return [each for each in self.compared if each.baseline]

    @property
    def shares(self) -> tuple[Share, Share] | None:
        """In the order of GROUPS. None if either has too few outlets."""
        shut_out, control = (newest_of(self.group(standing)).share for standing in GROUPS)
        return (shut_out, control) if shut_out and control else None

    @property
    def then_and_now(self) -> dict[Standing, ThenAndNow]:
        return {group: ThenAndNow([each for each in self.paired if each.standing == group]) for group in GROUPS}

    @property
    def by_owner(self) -> list[Holding]:
        """The largest first, and unknown owners last."""
        found = defaultdict(list)
        for each in self.paired:
            found[each.outlet.owner, each.standing].append(each)
        holdings = (Holding(outlets, owner, standing) for (owner, standing), outlets in found.items())
        return sorted(holdings, key=lambda each: (each.owner is None, -len(each.outlets), each.owner or ""))

    @property
    def lost_unasked(self) -> list[Sampled]:
        """No blackout, and no story saved. First those whose stories used to be."""
        clean = (each for each in self.group(Standing.CONTROL) if not each.outlet.blackout and not each.lifted)
        lost = (each for each in clean if not each.newest.saved)
        return sorted(lost, key=lambda each: (-each.baseline.saved if each.baseline else 0, -each.newest.checked))

    @property
    def saved_anyway(self) -> list[Sampled]:
        saved = (each for each in self.group(Standing.SHUT_OUT) if each.saved_after_the_rule)
        return sorted(saved, key=lambda each: -each.newest.saved)

    def is_old(self, seen_at: datetime) -> bool:
        return self.recorded_at - seen_at > SAMPLE_IS_OLD


def standing_of(outlet: Outlet) -> Standing:
    if outlet.sampled_at is None:
        if outlet.handle is None:
            return Standing.NO_HANDLE
        return Standing.NO_LIST if outlet.no_link_list else Standing.NOT_YET
    if not outlet.stories_checked:
        return Standing.WITHHELD
    if outlet.crawler_blocked_by:
        return Standing.SHUT_OUT if outlet.crawler_blocked_by < outlet.sampled_at else Standing.SHUT_OUT_SINCE
    return Standing.NO_VERDICT if outlet.blackout is None else Standing.CONTROL


def is_baseline(seen_at: datetime) -> bool:
    return (seen_at.year, seen_at.month) == (BASELINE.year, BASELINE.month)


def _tallies(tables: IndexedTables) -> dict[str, list[Tally]]:
    """Each outlet's, oldest first."""
    stories = tables.tables.stories
    stories = stories.append_column("saved_at", pc.if_else(stories["saved"], stories["first_capture_at"], None))
    sums = stories.group_by(["domain", "seen_at"]).aggregate(
        [("saved", "count"), ("saved", "sum"), ("saved_at", "max")]
    )
    columns = sums.sort_by("seen_at").select(["domain", "seen_at", "saved_count", "saved_sum", "saved_at_max"]).columns
    found: dict[str, list[Tally]] = {}
    for domain, seen_at, checked, saved, saved_at in zip(*map(plain_values, columns), strict=True):
        found.setdefault(domain, []).append(Tally(seen_at, checked, saved or 0, saved_at))
    return found


def _may_cover(spell: Spell, sample: Tally) -> bool:
    began_in_time = spell.began_after is None or spell.began_after < sample.seen_at + SAVED_WITHIN
    return began_in_time and (spell.ended_by is None or spell.ended_by > sample.seen_at)


def _sampled(outlet: Outlet, samples: list[Tally], spells: list[Spell]) -> Sampled:
    (*earlier, newest), standing = samples, standing_of(outlet)
    baseline = next((sample for sample in earlier if is_baseline(sample.seen_at) and sample.checked), None)
    return Sampled(
        outlet=outlet,
        standing=standing,
        newest=newest,
        baseline=baseline,
        lifted=standing == Standing.CONTROL and any(_may_cover(spell, newest) for spell in spells),
        shut_out_then=bool(baseline and any(s.began_by <= baseline.seen_at <= s.last_seen_at for s in spells)),
    )


def _every_sampled(tables: IndexedTables) -> dict[str, Sampled]:
    spells = defaultdict(list)
    for spell in from_arrow(Spell, tables.tables.spells.filter(pc.field("agent") == CRAWLER)):
        spells[spell.domain].append(spell)
    return {
        domain: _sampled(tables.listed[domain], samples, spells[domain])
        for domain, samples in _tallies(tables).items()
        if domain in tables.listed
    }


def losses_among(tables: IndexedTables, filters: Filters) -> Losses:
    def find() -> Losses:
        outlets, sampled = tables.select(filters), tables.remember("sampled", lambda: _every_sampled(tables))
        return Losses(
            standings=Counter(map(standing_of, outlets)),
            sampled=[sampled[outlet.domain] for outlet in outlets if outlet.domain in sampled],
            unconfirmed=sum(outlet.sample_unconfirmed for outlet in outlets),
            recorded_at=tables.tables.generated_at,
        )

    return tables.remember(("losses", filters), find)
