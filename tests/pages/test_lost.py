import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from pipeline import ROOT
from tests.pages.browsing import choose, downloaded, names, visit
from tests.pages.test_pages import html, markdown, show, table, text


def lead(app):
    return html(app).select_one(".lead").get_text()


@pytest.mark.parametrize("store", ["stories_store", "demo_store"])
def test_the_documented_pandas_prints_the_pages_sentence(request, store, client, monkeypatch, capsys):
    request.getfixturevalue(store)
    section = (ROOT / "docs" / "data.md").read_text("utf-8").partition("## Checking “What is lost”")[2]
    read_csv = pd.read_csv
    with monkeypatch.context() as patch:
        patch.setattr(pd, "read_csv", lambda url, **more: read_csv(io.StringIO(client.get(url).text), **more))
        exec(re.search(r"```python\n(.+?)```", section, re.DOTALL)[1], {})
    printed = capsys.readouterr().out.strip()
    assert printed.startswith("In samples from ")
    assert lead(show("lost.py")) == printed


def test_the_page_lists_owners_leads_and_those_left_out(stories_store):
    app = show("lost.py")
    assert len(app.get("vega_lite_chart")) == 1
    owners = table(app, "owners", "Owner")
    assert owners["Chain Shuts out the crawler"]["Saved in newest samples"] == "25% 4–74%"
    assert owners["Chain Does not shut it out"]["Saved in newest samples"] == "5 of 5 stories"
    assert table(app, "saved")["leaky.example"]["Saved in newest sample"] == "1 of 2 November 2025"
    assert table(app, "unsaved")["walled.example"]["Saved in May 2025"] == "3 of 5"
    assert table(app, "sampled", "Group")["Wayback withholds its newest sample’s captures"]
    assert sum(int(row["Outlets"]) for row in table(app, "groups", "Group").values()) == 16
    assert "leads to check" in text(app)


def test_hostile_names_and_owners_stay_text(stories_store):
    app = show("lost.py")
    assert "<img src=//trap.example/h" in html(app).select_one("#owners").get_text()
    assert "<img src=//trap.example/h" in html(app).select_one("#unsaved").get_text()
    assert not html(app).select("img")
    assert "trap.example" not in markdown(app)


def test_too_few_outlets_are_said_and_not_drawn(stories_store):
    app = show("lost.py", owner="Chain")
    assert lead(app) == (
        "With these filters: Too few outlets to compare: 3 that shut out the Archive’s crawler and 1 that does not, "
        "where each group needs 3."
    )
    assert not app.get("vega_lite_chart")
    assert len(table(app, "sampled")) == 4


def test_outlets_with_no_sample_say_why(stories_store):
    app = show("lost.py", q="unfollowed.example")
    assert "We have no sample of these outlets’ stories" in lead(app)
    assert list(table(app, "groups", "Group")) == ["No sample: News Homepages does not follow it"]


def test_a_filter_on_the_outcome_is_no_finding(demo_store):
    assert "chooses outlets by the very thing that is measured" in text(show("lost.py", stories="none_saved"))


def test_a_reporter_narrows_the_comparison_and_checks_a_lead(page, demo_url):
    visit(page, f"{demo_url}/lost")
    expect(page.locator(".st-key-chart_stories .role-mark.mark-symbol path")).to_have_count(4)
    assert [row["Samples from"] for row in downloaded(page, "stories-chart")][::2] == ["May 2025"] * 2

    choose(page, "owner", "Lanternfish")
    expect(page.locator(".lead")).to_contain_text("With these filters: Too few outlets to compare")
    expect(page.locator(".st-key-chart_stories")).to_have_count(0)

    page.get_by_role("link", name="What this can and cannot show").click()
    expect(page.locator("#what-is-lost")).to_be_in_viewport()
    page.go_back()
    names(page, "sampled").first.click()
    expect(page.get_by_role("heading", name="Are its stories saved?")).to_be_visible()
