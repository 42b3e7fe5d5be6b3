import shutil
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from streamlit.testing.v1 import AppTest

from pipeline import ROOT
from pipeline.model import clock
from pipeline.model.progress import Progress
from pipeline.robots.parse import MAX_BYTES
from pipeline.store.progress import write_progress
from pipeline.web import server
from pipeline.wording import labels
from tests.fakeweb import BLOCKED, STORIES
from tests.sample_outlets import IN_BLACKOUT

PAGES = sorted(path.name for path in (ROOT / "pages").glob("[!_]*.py"))


def show(page, **query):
    app = AppTest.from_file(str(ROOT / "pages" / "_router.py"), default_timeout=60)
    app.switch_page(page).query_params.update(query)
    assert (
        page.removesuffix(".py") in again(app).session_state["page"].lower()
    )  # a page that is not found gives the roster
    return app


def again(app):
    app.run()
    assert not app.exception
    return app


def markdown(app):
    """Everything that Streamlit reads as Markdown."""
    kinds = ("title", "header", "markdown", "caption", "info", "error")
    return " ".join(element.value for kind in kinds for element in app.get(kind))


def text(app):
    shown = BeautifulSoup("".join(element.proto.body for element in app.get("html")), "html.parser").get_text()
    return " ".join(f"{markdown(app)} {shown}".split())


def domains(app):
    return set(app.dataframe[0].value["Domain"])


@pytest.mark.parametrize("page", PAGES)
def test_every_demo_page_says_that_it_is_fictional(demo_store, page):
    app = show(page)
    assert app.title
    assert [notice.value for notice in app.info] == [f"**{labels.FICTIONAL}**"]


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("sources", ["site_list", "none"])
def test_every_page_opens_before_the_first_run(monkeypatch, page, sources):
    monkeypatch.setenv("PULSE_ROSTER_SOURCES", sources)
    server.current().prepare()
    shown = text(show(page))
    assert "only the roster" in shown
    assert "ia-blackout-pulse demo" in shown
    assert " 0 of the" not in shown


@pytest.mark.parametrize("page", PAGES)
def test_outside_text_never_reaches_markdown(sample, page):
    app = show(page, outlet="evil.example", state="TX", status="![m](//trap.example/m)")
    assert "trap.example" not in markdown(app)
    assert not any("<img" in element.proto.body for element in app.get("html"))


def test_the_headline_counts_what_was_read(sample):
    shown = text(show("roster.py"))
    assert "6 of the 9 outlets whose robots.txt we read are in blackout" in shown
    assert "5 of them shut out archive.org_bot" in shown
    assert "1 verdict, 1 of them in blackout" in shown


def test_general_rules_are_no_stance(sample):
    rows = show("roster.py").dataframe[0].value.set_index("Domain")
    assert list(rows.loc["general.example", ["Status", "Blackout"]]) == ["Partial: general rules only", "No"]
    assert list(rows.loc["stories.example", ["Status", "Began"]]) == ["Partial: stories", "Estimated"]
    assert rows.loc["dead.example", "Blackout"] == rows.loc["new.example", "Blackout"] == "Unknown"
    assert rows.loc["evil.example", "Owner"].endswith("(model-labelled)")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"blackout": "true"}, IN_BLACKOUT),
        ({"status": ["open", "Unchecked"]}, {"open.example", "lifted.example", "new.example"}),
        ({"agent": "ia_archiver", "status": "blocked"}, {"daily.example", "herald.example", "long.example"}),
        ({"state": "texas"}, {"evil.example"}),
        ({"q": "opinion"}, {"new.example"}),
        ({"q": " https://www.Herald.example/a/story "}, {"herald.example"}),
    ],
)
def test_filters_come_from_the_url(sample, query, expected):
    assert domains(show("roster.py", **query)) == expected


def test_a_wrong_filter_in_the_url_is_named(sample):
    app = show("roster.py", status="shut", state="TX")
    assert "status cannot be 'shut'" in text(app)
    assert domains(app) == {"evil.example"}


def test_filters_follow_the_reader_and_can_be_cleared(sample):
    app = show("roster.py")
    app.multiselect(key="filter_state").select("TX")
    again(app)
    app.switch_page("timeline.py").query_params.clear()
    assert domains(again(app)) == {"evil.example"}
    app.multiselect(key="filter_state").unselect("TX")
    assert domains(again(app)) == IN_BLACKOUT
    assert not app.query_params


def test_the_timeline_counts_what_it_cannot_draw(sample):
    app = show("timeline.py")
    assert "3 with no blackout, and 2 with no recent file" in text(app)
    assert "for 1 of 1 (100%)" in text(app)
    app.toggle[0].set_value(True)
    assert domains(again(app)) == IN_BLACKOUT - {"long.example"}
    assert str(app.dataframe[0].value.set_index("Domain").loc["herald.example", "Date"]) == "2025-06-05"
    assert domains(show("timeline.py", **app.query_params)) == domains(app)
    assert "1 in blackout for ia_archiver alone" in text(app)
    assert "no start to draw" in text(show("timeline.py", status="open"))


def test_the_map_gives_no_share_for_a_few(sample):
    rows = show("map.py", blackout="true").dataframe[0].value.set_index("State")
    assert rows.loc["Ohio", "Of those tracked"] == "5 of 9 tracked, 1 not read"
    assert rows.loc["No state", "Of those tracked"] == "1 tracked, none read"
    assert rows["Share of those read"].isna().all()


def test_an_unknown_outlet_is_named(sample):
    assert "nobody.example is not a tracked outlet" in text(show("evidence.py", outlet="nobody.example"))


def test_the_method_page_lists_errors(pulse, web):
    web.add_outlets(1)
    web.site_list = b"nothing useful"
    pulse.refresh()
    runs = show("method.py").dataframe[0].value.set_index("Step")
    assert runs.loc["Site list", "Outcome"] == "Failed"
    assert "the last good list stays" in runs.loc["Site list", "Error"]


def check(typed, pasted=None):
    app = show("check.py")
    if pasted is not None:
        app.radio[0].set_value("A robots.txt of my own")
        again(app).text_area[0].set_value(pasted.decode())
    app.text_input[0].set_value(typed)
    app.button[0].click()
    return text(again(app))


def test_checking_a_story_fetches_nothing(sample, web):
    shown = check("  HERALD.example/2026/01/story ")
    assert "archive.org_bot is Disallowed Decided by line 6, in its own group" in shown
    assert "It became disallowed between Jun 1, 2025 and Jun 5, 2025" in shown
    assert "Hidden is not deleted" in shown
    assert web.seen == []


@pytest.mark.parametrize(
    ("typed", "pasted", "expected"),
    [
        ("elsewhere.example/a", None, "elsewhere.example is not a tracked outlet"),
        ("dead.example/a", None, "have not been able to read"),
        ("/a.html", STORIES, "This file asks the Internet Archive to stay out of its stories"),
        ("/a.htm", STORIES, "archive.org_bot is Allowed"),
        ("/a", BLOCKED + b"#" * MAX_BYTES, "larger than 2 MiB"),
        ("/a", b"", "paste or upload"),
    ],
    ids=range(6),
)
def test_checking_says_what_it_found(sample, typed, pasted, expected):
    assert expected in check(typed, pasted)


def test_a_first_run_marks_counts_as_incomplete(pulse, web):
    web.add_outlets(3, BLOCKED)
    pulse.refresh("paper000.example")
    write_progress(pulse.store, Progress("weekly", "robots", 1, 3, 3600))
    app = show("roster.py")
    assert "Incomplete count: The one outlet" in text(app)
    assert "The first run is under way" in text(app)
    assert "1 of 3, about 60 minutes left" in app.get("progress")[0].proto.text


def test_offline_the_roster_shows_under_a_notice(pulse, web):
    listed = web.add_outlets(2)
    web.offline = True
    pulse.refresh()
    app = show("roster.py")
    assert "found no network" in text(app)
    assert domains(app) == set(listed)


def test_old_data_is_called_old(sample, monkeypatch):
    assert "over eight days old" not in text(show("roster.py"))
    later = clock.now() + timedelta(days=8, minutes=30)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert "over eight days old" in text(show("roster.py"))


def test_lost_tables_give_a_message_and_no_path(sample):
    shutil.rmtree(sample.path / "tables")
    shown = text(show("roster.py"))
    assert "Nothing can be shown" in shown
    assert str(sample.path) not in shown
