"""A count keeps its total, its date and its unknowns."""

from dataclasses import replace

import pytest

from pipeline.derive.weeks import last_good_run
from pipeline.figures.counts import Counts
from pipeline.figures.filters import Filters
from pipeline.figures.groups import counties
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.starts import starts_of
from pipeline.model.records import Run
from pipeline.model.terms import CopySource, Medium, RunKind, RunStatus, Stage
from pipeline.store.folder import Store
from pipeline.store.published import read_tables
from pipeline.wording import headlines, runs
from tests.fakeweb import utc


@pytest.fixture(scope="module")
def tables(sample_folder):
    return read_tables(Store(sample_folder))[1]


@pytest.fixture(scope="module")
def outlets(tables):
    return {outlet.domain.removesuffix(".example"): outlet for outlet in tables.outlets}


def test_each_doubt_is_counted_once(outlets):
    witnessed = replace(outlets["flaky"], evidence_source=CopySource.WAYBACK)
    moved = replace(outlets["open"], blackout=None, moved_to="seller.example")
    assert headlines.caveats(Counts.of([outlets["herald"], outlets["flaky"], witnessed, moved, outlets["dead"]])) == (
        "For 1 outlet that we could not read, we use the file from an earlier check (1 in blackout). "
        "For 1 outlet that we could not read, we use a copy saved by Wayback or News Homepages (1 in blackout). "
        "Left out for want of a recent file: 1 outlet. Left out as the domain now leads to another site: 1 outlet."
    )


def test_as_of_is_a_day_on_which_a_file_was_read(outlets):
    carried = replace(outlets["flaky"], robots_fetched_at=utc("2026-03-01"), checked_at=utc("2026-03-15"))
    fresh = replace(outlets["herald"], robots_fetched_at=utc("2026-03-08"))
    assert headlines.as_of(Counts.of([carried])) == "Mar 1, 2026"
    assert headlines.as_of(Counts.of([carried, fresh])) == "Mar 8, 2026"


def test_a_chains_start_keeps_its_kind_and_is_never_an_estimate(outlets):
    herald, stories = starts_of([outlets["herald"], outlets["stories"]])
    assert headlines.first_begun([stories, herald]) == "between Jan 10, 2024 and Jan 14, 2024"
    assert headlines.half_begun([stories, herald]) == herald.by
    assert headlines.began(stories) == "Estimated Mar 3, 2025"
    assert headlines.first_begun([stories]).startswith("on or before")
    assert headlines.first_begun([]) is headlines.half_begun([herald]) is None


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("blackout", "true", "6 of the 9 outlets whose robots.txt we read are in blackout"),
        ("blackout", "false", "3 of the 9 outlets whose robots.txt we read have the chosen verdict"),
        ("agent", "archive.org_bot", "5 of the 9 outlets whose robots.txt we read have the chosen verdict"),
        ("q", "herald.example", "Herald, the one outlet that we read, is in blackout"),
    ],
)
def test_a_filter_on_the_verdict_never_shrinks_the_total(tables, key, value, expected):
    assert headlines.headline(IndexedTables(tables).counts(Filters().replace(key, value))).startswith(expected)


def test_a_long_filter_is_seen_to_be_cut(tables):
    assert Filters().replace("q", "x" * 81).words(IndexedTables(tables).choices) == f"matching “{'x' * 79}…”"


def test_every_newspaper_means_every_one_whatever_the_filters(tables, outlets):
    def based(name, fips, medium=Medium.NEWSPAPER):
        return replace(outlets[name], county_fips=fips, county=fips, medium=medium)

    placed = [
        *(based("herald", "39001"), based("long", "39001"), based("open", "39001", Medium.TV)),
        *(based("daily", "39003"), based("dead", "39003")),
        *(based("stories", "39005"), based("general", "39005")),
        based("flaky", "39007", Medium.RADIO),
    ]
    indexed = IndexedTables(replace(tables, outlets=placed))
    for filters in (Filters(), Filters().replace("blackout", "true")):
        found = counties(indexed, filters)
        assert [county.key for county in found if county.every_newspaper] == ["39001"]
        assert headlines.counties(found) == (
            "Every newspaper that we track is in blackout in 1 of the 2 counties where we can tell. "
            "In 0 of those 1 we track only one newspaper. In 0, all shut out archive.org_bot. "
            "We cannot tell in 1 more, where a verdict is unknown."
        )


def test_a_run_that_read_nothing_is_never_finished():
    run = Run("id", Stage.ROBOTS, RunKind.WEEKLY, utc("2026-03-01"), utc("2026-03-01"), RunStatus.OK, attempted=9)
    assert (runs.outcome(run), runs.outcome(replace(run, succeeded=1))) == ("Read nothing", "Finished")
    assert (last_good_run([run]), last_good_run([replace(run, succeeded=1)])) == (None, run.finished_at)


def test_every_run_has_its_words():
    assert (set(runs.KINDS), set(runs.OUTCOMES)) == (set(RunKind), set(RunStatus))
    assert set(Stage) - {Stage.ROSTER} <= set(runs.STEPS)
