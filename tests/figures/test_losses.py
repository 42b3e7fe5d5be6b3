from dataclasses import astuple, replace
from math import comb

import pytest

from pipeline.charts.catalogue import CHARTS
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.losses import Standing, losses_among, standing_of
from pipeline.figures.shares import Share
from pipeline.model.columns import from_arrow, to_arrow
from pipeline.model.tables import Spell
from pipeline.store.published import read_tables
from pipeline.wording import losses as words
from tests.fakeweb import utc
from tests.sample_outlets import HOSTILE


@pytest.fixture
def tables(stories_store):
    return replace(read_tables(stories_store)[1], generated_at=utc("2025-12-14"))


def losses_of(tables, *without):
    outlets = [outlet for outlet in tables.outlets if outlet.domain.removesuffix(".example") not in without]
    return losses_among(IndexedTables(replace(tables, outlets=outlets)), Filters())


def names(sampled):
    return [each.outlet.domain.removesuffix(".example") for each in sampled]


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ([1] * 81 + [0] * 182, (0.3080, 0.2553, 0.3662)),
        ([0] * 20, (0, 0, 0.1611)),
        ([1, 1, 1], (1, 0.4385, 1)),
        ([0, 0, 0], (0, 0, 0.5615)),
        ([0.5] * 4, (0.5, 0.1500, 0.8500)),
    ],
)
def test_an_interval_is_wilsons_and_is_wide_when_a_few_outlets_agree(shares, expected):
    assert astuple(Share.over(shares)) == pytest.approx(expected, abs=1e-4)


def test_a_difference_has_newcombes_interval():
    gap = Share.over([1] * 56 + [0] * 14).minus(Share.over([1] * 48 + [0] * 32))
    assert astuple(gap) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize("outlets", [3, 5, 10, 40])
def test_intervals_cover_the_truth_even_when_each_outlet_is_all_or_nothing(outlets):
    found = [Share.over([1] * saved + [0] * (outlets - saved)) for saved in range(outlets + 1)]
    coverage = sum(
        comb(outlets, saved) * truth**saved * (1 - truth) ** (outlets - saved)
        for truth in (step / 100 for step in range(1, 100))
        for saved, share in enumerate(found)
        if share.low <= truth <= share.high
    )
    assert coverage / 99 >= 0.95


def test_each_outlet_is_in_one_group_or_has_a_reason_not_to_be(tables):
    found = {standing: [] for standing in Standing}
    for outlet in sorted(tables.outlets, key=lambda outlet: outlet.domain):
        found[standing_of(outlet)].append(outlet.domain.removesuffix(".example"))
    assert found == {
        Standing.SHUT_OUT: ["dark", "early", "evergreen", "leaky"],
        Standing.CONTROL: ["lifted", "oldname", "open", "waiting", "walled"],
        Standing.SHUT_OUT_SINCE: ["late"],
        Standing.NO_VERDICT: ["unread"],
        Standing.WITHHELD: ["hidden"],
        Standing.NO_HANDLE: ["unfollowed"],
        Standing.NO_LIST: ["listless", "storyless"],
        Standing.NOT_YET: ["failing"],
    }
    assert list(words.STANDINGS) == list(Standing)


def test_each_outlet_counts_once_and_withheld_stories_not_at_all(tables):
    losses = losses_of(tables)
    assert [share.mean for share in losses.shares] == [(0 + 1 / 2 + 1 / 4 + 0) / 4, 0.56]  # by story: 2/16 and 14/25
    assert words.headline(losses) == (
        "In samples from May 2025 to November 2025, the Wayback Machine saved on average 19% of stories at the 4 "
        "outlets that shut out its crawler, and 56% at the 5 that do not."
    )
    assert words.difference(losses) == (
        "The gap is 37 percentage points (95% interval: -21 to 71). With these outlets that could be chance. "
        "We report the difference, and claim no cause."
    )


def test_the_headline_says_what_bends_it(tables):
    losses = losses_of(tables)
    assert words.caveats(losses, losses.compared) == (
        "For 2 of the 9 outlets, the newest sample is from before November 2025. "
        "For 1 it is the first one, of May 2025. "
        "At 1 outlet a sample is held back until a second run also finds no capture. "
        "Until then, shares lean towards saved. "
        "Of those that do not shut out the crawler, 1 used to, and may still have done so when sampled. "
        "Left out: 7 of 16 outlets, 4 of them for having no sample."
    )


@pytest.mark.parametrize(("day", "old"), [("2026-03-08", False), ("2026-03-09", True)])
def test_samples_are_not_current_once_the_next_is_overdue(tables, day, old):
    losses = losses_of(replace(tables, generated_at=utc(day)))
    warning = "The newest of these samples is from Nov 1, 2025, so they do not tell how things stand now."
    assert (warning in words.caveats(losses, losses.compared)) == old


def test_then_and_now_has_only_outlets_with_two_samples_to_count(tables):
    drawing = CHARTS["stories"].draw(IndexedTables(tables), Filters(), {})
    assert [(row["Samples from"], row["Outlets"], row["Mean share saved"]) for row in drawing.rows] == [
        ("May 2025", 3, 0.9333),
        ("November 2025", 3, 0.25),
        ("May 2025", 3, 0.8667),
        ("November 2025", 3, 0.6),
    ]
    assert "Left out: 10 of 16 outlets" in drawing.note
    assert words.unpaired(losses_of(tables)).endswith("a sample from May 2025 or of a later one: 3 outlets.")


def test_a_block_that_was_there_at_the_baseline_is_pointed_out(tables):
    spells = from_arrow(Spell, tables.spells)
    spells = [replace(s, began_by=utc("2025-04-30")) if s.domain == "dark.example" else s for s in spells]
    losses = losses_of(replace(tables, spells=to_arrow(Spell, spells)))
    assert "in May 2025: 1 of the first group, and 0 of the second." in words.shut_out_then(losses)
    assert words.stance(losses.by_owner[0]) == "Shuts out the crawler; 1 did in May 2025"


def test_too_few_outlets_give_no_share_and_no_chart(tables):
    too_few = losses_of(tables, "dark", "early")
    assert (too_few.shares, words.difference(too_few)) == (None, None)
    assert words.headline(too_few).startswith("Too few outlets to compare: 2 that shut out the Archive’s crawler and 5")

    unpaired = replace(tables, outlets=[outlet for outlet in tables.outlets if outlet.domain != "dark.example"])
    assert losses_of(unpaired).shares
    assert words.then_and_now(losses_of(unpaired)).startswith("Too few outlets have both a sample from May 2025")
    assert CHARTS["stories"].draw(IndexedTables(unpaired), Filters(), {}) is None


def test_an_owner_has_a_row_for_each_group(tables):
    found = [(h.owner, h.standing, len(h.outlets), h.now.share is not None) for h in losses_of(tables).by_owner]
    assert found == [
        ("Chain", Standing.SHUT_OUT, 3, True),
        (HOSTILE, Standing.CONTROL, 1, False),
        ("Chain", Standing.CONTROL, 1, False),
        (None, Standing.CONTROL, 1, False),
    ]


def test_a_lifted_block_or_a_capture_from_before_the_rule_is_no_surprise(tables):
    losses = losses_of(tables)
    assert (names(losses.lost_unasked), names(losses.saved_anyway)) == (["walled"], ["leaky"])


def test_the_demo_has_every_kind_of_outlet_and_both_surprises(demo_store):
    tables = read_tables(demo_store)[1]
    losses = losses_of(tables)
    assert set(losses.standings) == set(Standing)
    assert 0 < losses.shares[0].mean < losses.shares[0].high < losses.shares[1].low < 1
    assert losses.lost_unasked
    assert losses.saved_anyway
    assert all(url.split("/")[2].endswith(".example") for url in tables.stories["url"].to_pylist())
