"""What is lost, in words. A sample is always named by its date, and never called current."""

from collections.abc import Sequence

from pipeline.derive.stories import BASELINE, SAVED_WITHIN
from pipeline.figures.filters import Filters
from pipeline.figures.losses import (
    GROUPS,
    LEAST_OUTLETS,
    Holding,
    Losses,
    Pool,
    Sampled,
    Standing,
    is_baseline,
    newest_of,
)
from pipeline.figures.shares import Share
from pipeline.model.agents import CRAWLER
from pipeline.wording.formats import count, day
from pipeline.wording.headlines import joined

THEN = f"{BASELINE:%B %Y}"
SAVED_MEANS = f"“Saved” means captured no later than {SAVED_WITHIN.days} days after the story was on the homepage."
CHART_CAVEAT = (
    "A dot is the mean of outlets’ shares, from up to five stories each, and a band is its 95% interval. "
    f"The crawler is the Archive’s own, {CRAWLER}. {SAVED_MEANS} Each group needs {LEAST_OUTLETS} outlets. "
    "Tracked outlets are no representative sample, and a difference shows no cause."
)
STANDINGS = {
    Standing.SHUT_OUT: "Shuts out the crawler",
    Standing.CONTROL: "Does not shut it out",
    Standing.SHUT_OUT_SINCE: "Known to shut it out only since its newest sample",
    Standing.NO_VERDICT: "Sampled, but we have no verdict on its robots.txt",
    Standing.WITHHELD: "Wayback withholds its newest sample’s captures",
    Standing.NO_HANDLE: "No sample: News Homepages does not follow it",
    Standing.NO_LIST: "No sample: we found no list of its links with a story in it",
    Standing.NOT_YET: "No sample yet",
}


def months(pool: Pool) -> str:
    """When its samples are from."""
    times = [sample.seen_at for sample in pool.samples]
    first, last = f"{min(times):%B %Y}", f"{max(times):%B %Y}"
    return first if first == last else f"{first} to {last}"


def interval(share: Share) -> str:
    return f"{share.low * 100:.0f}–{share.high:.0%}"


def _too_few(what: str, shut_out: int, control: int) -> str:
    return (
        f"Too few outlets {what}: {shut_out:,} that {'shuts' if shut_out == 1 else 'shut'} out the Archive’s crawler "
        f"and {control:,} that {'does' if control == 1 else 'do'} not, where each group needs {LEAST_OUTLETS}."
    )


def headline(losses: Losses) -> str:
    """docs/data.md has the same sentence from pandas."""
    shut_out, control = (losses.standings[standing] for standing in GROUPS)
    if not losses.sampled:
        return "We have no sample of these outlets’ stories, so there is nothing to compare."
    if not (shares := losses.shares):
        return _too_few("to compare", shut_out, control)
    return (
        f"In samples from {months(newest_of(losses.compared))}, the Wayback Machine saved on average "
        f"{shares[0].mean:.0%} of stories at the {shut_out:,} outlets that shut out its crawler, "
        f"and {shares[1].mean:.0%} at the {control:,} that do not."
    )


def difference(losses: Losses) -> str | None:
    if not (shares := losses.shares):
        return None
    shut_out, control = shares
    gap = control.minus(shut_out)
    points = round(control.mean * 100) - round(shut_out.mean * 100)  # of the figures as they are printed
    low, high = sorted(round(end * (100 if points >= 0 else -100)) for end in (gap.low, gap.high))
    return joined(
        f"The gap is {count(abs(points), 'percentage point')} (95% interval: {low} to {high}).",
        "With these outlets that could be chance." if gap.low <= 0 <= gap.high else None,
        "We report the difference, and claim no cause.",
    )


def _ages(losses: Losses, outlets: Sequence[Sampled]) -> str | None:
    """Where those outlets' newest samples are not all recent."""
    if not outlets:
        return None
    newest = max(each.newest.seen_at for each in outlets)
    behind = [each.newest.seen_at for each in outlets if f"{each.newest.seen_at:%Y%m}" < f"{newest:%Y%m}"]
    first_only = sum(map(is_baseline, behind))
    return joined(
        f"The newest of these samples is from {day(newest)}, so they do not tell how things stand now."
        if losses.is_old(newest)
        else None,
        f"For {len(behind):,} of the {len(outlets):,} outlets, the newest sample is from before {newest:%B %Y}."
        if behind
        else None,
        f"For {first_only:,} it is the first one, of {THEN}." if first_only else None,
    )


def _unconfirmed(losses: Losses) -> str | None:
    if not losses.unconfirmed:
        return None
    return (
        f"At {count(losses.unconfirmed, 'outlet')} a sample is held back until a second run also finds no capture. "
        "Until then, shares lean towards saved."
    )


def _lifted(outlets: Sequence[Sampled]) -> str | None:
    number = sum(each.lifted for each in outlets)
    told = f"Of those that do not shut out the crawler, {number:,} used to, and may still have done so when sampled."
    return told if number else None


def _left_out(losses: Losses, counted: int) -> str | None:
    total = losses.standings.total()
    if not losses.sampled or counted == total:
        return None
    unsampled = total - len(losses.sampled)
    why = f", {unsampled:,} of them for having no sample" if unsampled else ""
    return f"Left out: {total - counted:,} of {count(total, 'outlet')}{why}."


def caveats(losses: Losses, counted: Sequence[Sampled]) -> str:
    """What must stand beside a figure for the `counted` outlets."""
    ages = _ages(losses, counted or losses.sampled)
    return joined(ages, _unconfirmed(losses), _lifted(counted), _left_out(losses, len(counted)))


def chosen_by_outcome(filters: Filters) -> str | None:
    told = "The filter on stories chooses outlets by the very thing that is measured, so this compares nothing."
    return told if filters.values("stories") else None


def stance(holding: Holding) -> str:
    lifted = sum(each.lifted for each in holding.outlets)
    early = sum(each.shut_out_then for each in holding.outlets)
    asides = {f"{lifted:,} may have when sampled": lifted, f"{early:,} did in {THEN}": early}
    return "; ".join([STANDINGS[holding.standing], *(aside for aside, number in asides.items() if number)])


def then_and_now(losses: Losses) -> str:
    """The chart's figures, or why there is none."""
    groups = losses.then_and_now.values()
    told = ["This counts only outlets that were sampled both times, so it can differ from the figures above."]
    for pairs, verb in zip(groups, ("shut out the crawler", "do not"), strict=True):
        then, now = pairs.then.share, pairs.now.share
        if not (then and now):
            return _too_few(f"have both a sample from {THEN} and a later one", *(len(g.outlets) for g in groups))
        told.append(
            f"At {len(pairs.outlets):,} outlets that {verb}, {then.mean:.0%} of sampled stories were saved in {THEN} "
            f"and {now.mean:.0%} in their newest samples, from {months(pairs.now)}."
        )
    return joined(*told)


def shut_out_then(losses: Losses) -> str | None:
    first, second = (sum(each.shut_out_then for each in pairs.outlets) for pairs in losses.then_and_now.values())
    told = f"Known to have shut out the crawler in {THEN}: {first:,} of the first group, and {second:,} of the second."
    return told if first or second else None


def unpaired(losses: Losses) -> str | None:
    number = len(losses.compared) - len(losses.paired)
    told = f"Not among them, for want of a sample from {THEN} or of a later one: {count(number, 'outlet')}."
    return told if number else None
