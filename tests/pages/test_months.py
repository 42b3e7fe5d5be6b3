"""Timeline, Compare and the recounts. The values are worked out by hand from tests/dated_outlets.py."""

import re

from playwright.sync_api import expect

from tests.pages.browsing import choose, downloaded, extent, open_from_menu, settle, visit
from tests.pages.test_pages import html, markdown, show, table, text

JANUARY_AND_MAY = {"from": "2026-01", "to": "2026-05"}


def test_the_timeline_leads_with_a_month_and_says_whom_it_counts(months_store):
    told = text(show("timeline.py"))
    assert "only outlets whose history we have read, 4 of the 7 known in May 2026 were in blackout." in told
    assert "Counting every outlet that we read, it is" in told
    assert "Among the 6 also known in January 2026, the count was 3 then and 3 in May 2026." in told
    assert "the same 9 outlets" in told
    assert "We have read the history of 9 of the roster’s 10 outlets" in told
    assert "today’s verdict" not in told
    assert "today’s verdict" in text(show("timeline.py", blackout="true"))


def test_an_unfinished_outlet_has_no_count_by_month(months_store):
    for page in ("timeline.py", "compare.py"):
        app = show(page, q="pending")
        assert "We have not yet read the history of any of these outlets" in text(app)
        assert not html(app).select("#months, #compared")


def test_compare_leads_to_both_files_and_their_diff(months_store, client):
    app = show("compare.py", **JANUARY_AND_MAY, show="lifted")
    assert "3 of the 6 known in both months were in blackout in January 2026 and 3 in May 2026" in text(app)
    assert "unknown in either month: 3 outlets. Left out until we have read their history: 1 outlet." in text(app)
    (row,) = table(app, "compared", "Domain").values()
    assert row["Jan 2026"] == "Wayback’s crawler shut out Jan 15, 2026, from the Wayback Machine"
    _, before, after, diff = (client.get(link["href"][1:]) for link in html(app).select("#compared tbody a"))
    assert ("archive.org_bot" in before.text, "archive.org_bot" in after.text) == (True, False)
    assert (diff.status_code, "archive.org_bot" in diff.text) == (200, True)
    assert "trap.example" not in markdown(app)


def test_compare_follows_its_address(months_store):
    def listed(**query):
        return list(table(show("compare.py", **query), "compared", "Domain"))

    assert listed() == listed(**{"from": "2026-05", "to": "2026-01"}) == ["began.example", "lifted.example"]
    assert listed(by="crawler", show="began", state="TX") == ["joined.example"]
    assert "nothing to compare" in text(show("compare.py", **{"from": "2024-01"}))
    assert "Choose a second month" in text(show("compare.py", to="2026-01"))
    assert "“2031-13” is not among the choices" in text(show("compare.py", to="2031-13"))


def test_a_group_with_nothing_known_has_blanks_and_not_zeros(months_store):
    app = show("compare.py", **JANUARY_AND_MAY)
    wyoming = table(app, "compared-states", "State")["Wyoming"]
    assert (wyoming["Began"], wyoming["Unknown"], wyoming["Blackout, May 2026"]) == ("", "1", "")
    assert table(app, "compared-owners", "Owner")["Chain (model-labelled)"]["Began"] == "1"


def test_nieman_recounts_both_months(months_store):
    app = show("nieman.py")
    assert "counted 241 sites. Looking for the same crawlers, we count 3 of the 7 outlets" in text(app)
    assert "counted 382 sites. Looking for the same crawlers, we count 5 of the 7 outlets" in text(app)
    rows = table(app, "recounted", "Domain")
    assert rows["heritrix.example"]["Jan 2026"].startswith("None of them")
    assert rows["vanished.example"]["May 2026"] == "Unknown"


def test_a_reporter_names_and_downloads_those_that_lifted(page, demo_url):
    visit(page, f"{demo_url}/timeline")
    by_month = {row["Month"]: row for row in downloaded(page, "months")}
    open_from_menu(page, "Compare")
    choose(page, "to", "May 2026")
    expect(page.locator(".lead")).to_contain_text("in May 2026")
    told = re.search(
        r"(\d+) of .* were in blackout in January 2026 and (\d+) in May 2026.* (\d+) lifted", page.inner_text(".lead")
    )
    january, may, lifted = map(int, told.groups())
    assert 0 < january <= int(by_month["Jan 2026"]["In blackout"]) < may <= int(by_month["May 2026"]["In blackout"])
    page.locator(".st-key-url_show").get_by_text("Lifted", exact=True).click()
    expect(extent(page, "compared")).to_contain_text(f"of {lifted}")
    expect(page).to_have_url(f"{demo_url}/compare?to=2026-05&show=lifted")
    settle(page)
    rows = downloaded(page, "compared")
    assert [(row["Blackout"], row["May 2026"]) for row in rows] == [("Lifted", "No blackout")] * lifted
    assert rows[0]["Diff: link"].startswith(f"{demo_url}/outlet/{rows[0]['Domain']}/diff?from=")

    page.locator("#compared-owners tr", has_text="Hollowmere").get_by_role("link").nth(1).click()
    expect(page.locator(".lead")).to_contain_text("With these filters")
    expect(page.locator("#compared tbody tr").first).to_contain_text("Hollowmere")
    page.get_by_role("link", name="What changed").first.click()
    expect(page).to_have_url(re.compile("/diff"))
    expect(page.locator("body")).to_contain_text("archive.org_bot")
