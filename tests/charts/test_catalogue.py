import json
from dataclasses import replace

import pytest

from pipeline.charts.catalogue import CHARTS
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.model.errors import InputError
from pipeline.store.folder import Store
from pipeline.store.published import read_tables

EVERY = Filters()


@pytest.fixture(scope="module")
def tables(demo_folder):
    return IndexedTables(read_tables(Store(demo_folder))[1])


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_is_whole_without_a_page(tables, name):
    drawing = CHARTS[name].draw(tables, EVERY, {})
    spec = json.dumps(drawing.chart.to_dict())
    assert '"legend": {' in spec or '"type": "text"' in spec  # or its marks are labelled
    assert "currentColor" not in spec
    assert '"url"' not in spec
    assert any(character.isdigit() for character in drawing.alt)
    assert drawing.rows


@pytest.mark.parametrize("name", CHARTS)
def test_with_no_outlet_there_is_nothing_to_draw(tables, name):
    assert CHARTS[name].draw(tables, EVERY.replace("q", "no such outlet anywhere"), {}) is None


@pytest.mark.parametrize("name", ["starts", "map", "owners"])
def test_unknown_verdicts_are_not_drawn_as_zero(tables, name):
    assert CHARTS[name].draw(tables, EVERY.replace("blackout", "unknown"), {}) is None


def test_the_rows_add_up_to_the_count(tables):
    counts, stateless = tables.counts(), tables.counts(EVERY.replace("state", "unknown"))
    assert CHARTS["starts"].draw(tables, EVERY, {}).rows[-1]["Running total"] == counts.blackout
    assert CHARTS["starts"].draw(tables, EVERY, {"by": "crawler"}).rows[-1]["Running total"] == counts.crawler
    drawing = CHARTS["map"].draw(tables, EVERY, {})
    assert sum(row["In blackout"] or 0 for row in drawing.rows) == counts.blackout - stateless.blackout
    assert f"no known state: {stateless.outlets} outlets, {stateless.blackout} of them" in drawing.note


def test_a_chart_of_more_than_altairs_5000_rows_is_drawn(tables):
    many = IndexedTables(replace(tables.tables, outlets=tables.outlets * 7))
    (rows,) = CHARTS["snapshots"].draw(many, EVERY, {}).chart.to_dict(validate=False)["datasets"].values()
    assert len(rows) > 5000


def test_a_chart_picks_its_own_options_from_a_query():
    assert CHARTS["starts"].read_options([("state", "OH"), ("by", "crawler")]) == {"by": "crawler"}
    with pytest.raises(InputError, match="Valid values: either, crawler"):
        CHARTS["starts"].read_options([("by", "both")])
