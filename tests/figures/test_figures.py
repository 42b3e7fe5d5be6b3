from dataclasses import replace

import pytest

from pipeline.figures.counts import Counts
from pipeline.figures.groups import identical_files, odd_ones_out, share
from pipeline.figures.nieman import Comparison
from pipeline.figures.starts import shortcut_hits, starts_of
from pipeline.store.published import read_tables
from tests.fakeweb import utc


@pytest.fixture
def outlets(sample):
    return {outlet.domain.removesuffix(".example"): outlet for outlet in read_tables(sample)[1].outlets}


def test_a_share_needs_ten_outlets_read(outlets):
    nine = [outlets["herald"]] * 3 + [outlets["open"]] * 6 + [outlets["dead"]] * 5
    assert (share(Counts.of(nine)), share(Counts.of([*nine, outlets["general"]]))) == (None, 0.3)


@pytest.mark.parametrize(
    ("snapshot", "near"), [("2023-12-10", 0), ("2023-12-11", 1), ("2024-02-13", 1), ("2024-02-14", 0)]
)
def test_the_shortcut_counts_within_30_days_of_the_bracket(outlets, snapshot, near):
    herald = replace(outlets["herald"], last_snapshot_at=utc(snapshot))
    assert shortcut_hits(starts_of([herald, outlets["stories"], outlets["open"]])) == (near, 0, 1)


def test_the_crawler_has_a_start_of_its_own(outlets):
    (start,) = starts_of([outlets["herald"], outlets["long"]], crawler_only=True)
    assert (start.after, start.date, start.method) == (utc("2025-06-01"), utc("2025-06-05"), "bracketed")


def test_identical_files_and_odd_ones_out(outlets):
    groups = [[outlet.name for outlet in group] for group in identical_files(outlets.values())]
    assert groups == [["Daily", "Flaky", "Herald"], ["Lifted", "Open"]]
    chain = [outlets[name] for name in ("daily", "flaky", "herald", "general", "dead")]
    assert [outlet.name for outlet, _ in odd_ones_out(chain)] == ["General"]
    assert odd_ones_out([outlets[name] for name in ("daily", "herald", "general", "open")]) is None


def test_the_two_definitions_differ_by_ia_archiver(outlets):
    ours = Comparison.of(outlets.values())
    assert (ours.read, ours.theirs, ours.blackout, ours.both) == (9, 5, 6, 5)
    assert ([outlet.name for outlet in ours.only_ours], ours.only_theirs) == (["Long"], [])
    assert (ours.by_agent["ia_archiver"], ours.by_agent["heritrix"]) == ((None, 4), (0, None))
