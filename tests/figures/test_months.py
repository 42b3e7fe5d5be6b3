"""Every value here is worked out by hand from tests/dated_outlets.py."""

from collections import Counter
from dataclasses import astuple, replace

import pytest

from pipeline.charts.catalogue import CHARTS
from pipeline.derive.weeks import BackFill
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.months import Step, Tally, grid_of, series_among
from pipeline.figures.nieman import ARTICLES, recount
from pipeline.figures.two_months import Course, Shift, two_months
from pipeline.store.folder import Store
from pipeline.store.published import read_tables
from pipeline.wording import months
from tests.dated_outlets import OUTLETS
from tests.sample_outlets import HOSTILE

EVERY, JANUARY_AND_MAY = Filters(), ("2026-01", "2026-05")


@pytest.fixture(scope="module")
def tables(months_folder):
    return IndexedTables(read_tables(Store(months_folder))[1])


def names(tables, positions):
    return [tables.outlets[at].name for at in positions]


def test_the_grid_finds_each_outlets_own_row(tables):
    rows = [grid_of(tables).row(at, "2026-02") for at in range(len(OUTLETS))]
    assert [(row.domain, row.month) for row in rows] == [(outlet.domain, "2026-02") for outlet in tables.outlets]


def test_a_month_counts_only_finished_outlets_and_keeps_its_unknowns(tables):
    series = series_among(tables, EVERY, crawler_only=False)
    by_month = {tally.month: tally for tally in series.months}
    assert (series.chosen, series.finished, series.months[0].month) == (10, 9, "2023-01")
    assert by_month["2025-12"] == Tally("2025-12", 9, known=0, blackout=0, crawler=0, by_neighbours=0, witnessed=0)
    assert by_month["2026-02"] == Tally("2026-02", 9, known=7, blackout=4, crawler=3, by_neighbours=1, witnessed=1)
    assert by_month["2026-05"] == Tally("2026-05", 9, known=7, blackout=4, crawler=4, by_neighbours=0, witnessed=0)
    assert months.figures(by_month["2025-12"], crawler_only=False)["In blackout"] is None


def test_an_outlet_that_comes_into_view_has_not_begun(tables):
    either, crawler = (series_among(tables, EVERY, only).steps for only in (False, True))
    assert either["2026-01"] == Step(began=0, lifted=0, came_into_view=4, went_out_of_view=0, compared=0)
    assert either["2026-03"] == Step(began=1, lifted=0, came_into_view=0, went_out_of_view=1, compared=6)
    assert either["2026-04"] == Step(began=0, lifted=1, came_into_view=1, went_out_of_view=0, compared=6)
    assert crawler["2026-04"] == Step(began=1, lifted=1, came_into_view=1, went_out_of_view=0, compared=6)


@pytest.mark.parametrize(("outlets", "known", "share"), [(20, 10, 0.5), (21, 10, None), (9, 9, None)])
def test_a_months_share_needs_ten_known_and_at_least_half(outlets, known, share):
    assert months.figures(Tally("2026-01", outlets, known, 5, 0, 0, 0), crawler_only=False)["Share of known"] == share


def test_with_no_outlet_known_in_both_months_began_is_blank(tables):
    series = series_among(tables, EVERY, crawler_only=False)
    began = {tally.month: months.reasons(tally, series.steps.get(tally.month))["Began"] for tally in series.months}
    assert (began["2023-01"], began["2026-01"], began["2026-02"]) == (None, None, 0)


@pytest.mark.parametrize(("known", "quoted"), [((100, 90), 1), ((100, 89), 0), ((100, 0), 0), ((0, 1), 1)])
def test_a_month_that_has_hardly_begun_is_not_quoted(tables, known, quoted):
    last_two = [Tally(f"2026-0{at + 1}", 100, number, 0, 0, 0, 0) for at, number in enumerate(known)]
    assert replace(series_among(tables, EVERY, False), months=last_two).latest is last_two[quoted]


def test_two_months_count_only_outlets_known_in_both(tables):
    pair = two_months(tables, EVERY, JANUARY_AND_MAY, crawler_only=False)
    assert {course: names(tables, pair.positions([course])) for course in Course} == {
        "began": ["began"],
        "lifted": ["lifted"],
        "stayed": ["gap", "joined"],
        "neither": ["clear", "heritrix"],
        "unknown": ["late", "never", "vanished"],
    }
    assert (pair.shift.before, pair.shift.after, pair.crawler, pair.unfinished, pair.witnessed) == (3, 3, [2, 3], 1, 1)
    assert two_months(tables, EVERY, JANUARY_AND_MAY, crawler_only=True).shift == Shift(2, 1, 1, 2, 3)
    assert two_months(tables, EVERY, ("2026-03", "2026-05"), crawler_only=False).by_neighbours == 1
    assert set(months.COURSES) == set(Course)


def test_two_months_by_owner_and_state(tables):
    def parts(filters, column):
        found = two_months(tables, filters, JANUARY_AND_MAY, crawler_only=False).parts(tables, column)
        return [(part.key, astuple(part.shift)) for part in found]

    assert parts(EVERY, "owner") == [("Chain", (1, 0, 1, 1, 0)), (HOSTILE, (0, 1, 0, 0, 0)), (None, (0, 0, 1, 1, 3))]
    assert parts(EVERY.replace("owner", "Chain"), "state") == [("OH", (1, 0, 0, 1, 0)), ("TX", (0, 0, 1, 0, 0))]
    assert parts(EVERY.replace("q", "pending"), "state") == []


def test_each_article_is_recounted_with_its_own_agents(tables):
    january, may = (recount(tables, article) for article in ARTICLES)
    assert names(tables, january.counted) == ["gap", "lifted", "vanished"]
    assert names(tables, may.counted) == ["began", "gap", "heritrix", "joined", "late"]
    assert (january.local, january.on_their_list, january.tally.known, january.tally.unknown) == (2, 2, 7, 2)
    assert recount(tables, ARTICLES[0]._replace(month="2025-01")) is None


@pytest.mark.parametrize("options", [{}, {"by": "crawler"}, {"split": "owner"}])
def test_every_month_of_the_chart_holds_the_same_outlets(tables, options):
    datasets = CHARTS["months"].draw(tables, EVERY, options).chart.to_dict()["datasets"].values()
    held = Counter()
    for mark in (mark for marks in datasets for mark in marks if "Month" in mark):
        held[mark["Month"]] += mark["Outlets"]
    assert list(held.values()) == [9] * len(grid_of(tables).months)


@pytest.mark.parametrize(
    ("back_fill", "ending"),
    [(BackFill(3, 10, 1), "will take about 1 week."), (BackFill(1, 10, None), "how long the rest will take.")],
)
def test_progress_gives_weeks_only_where_there_is_a_rate(back_fill, ending):
    assert months.progress(back_fill).endswith(ending)
    assert months.progress(BackFill(10, 10, 0)) is None
