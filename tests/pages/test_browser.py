"""A reporter's tasks in Chromium."""

import re
from urllib.parse import quote

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import servers
from tests.pages.browsing import PAGES, choose, downloaded, extent, menu_titles, names, open_from_menu, settle, visit
from tests.sample_outlets import HOSTILE


def outlets(url, query=""):
    return pd.read_csv(f"{url}/api/outlets.csv?{query}")


def rows(number):
    return re.compile(rf"(of {number:,}|^{number} rows?)$")


def domains(found):
    return sorted(row["domain"] for row in found)


def test_filters_stay_in_the_url_and_on_screen_through_pages_and_back(page, demo_url):
    blocked = outlets(demo_url, "status=blocked")
    visit(page, demo_url)
    page.get_by_text("More filters").click()
    choose(page, "status", "Blocked")
    expect(page).to_have_url(f"{demo_url}/?status=blocked")
    expect(extent(page)).to_have_text(rows(len(blocked)))
    expect(page.locator(".lead")).to_contain_text(f"With these filters: {len(blocked)} of the 880 outlets")
    assert domains(downloaded(page)) == domains(downloaded(page, form="json")) == sorted(blocked["domain"])

    open_from_menu(page, "Map")
    expect(page).to_have_url(f"{demo_url}/map?status=blocked")
    expect(page.locator(".chip")).to_have_text("status: Blocked ×")
    page.locator("path[aria-label*='Colorado']").click()
    expect(page).to_have_url(f"{demo_url}/?status=blocked&state=CO")
    expect(page.locator(".chip")).to_have_count(2)
    expect(extent(page)).to_have_text(rows(sum(blocked["state"] == "CO")))
    expect(page.get_by_text("Left out for having no known state")).to_be_visible()

    page.get_by_role("link", name="Clear all").click()
    expect(extent(page)).to_have_text(rows(900))
    expect(page.locator(".st-key-url_state")).not_to_contain_text("Colorado")
    page.go_back()
    expect(page.locator(".st-key-url_state")).to_contain_text("Colorado")
    page.go_back()
    expect(page).to_have_url(f"{demo_url}/map?status=blocked")
    expect(page.locator("h1")).to_contain_text("Where")


def test_a_table_sorts_turns_and_leads_to_evidence_by_keyboard(page, demo_url):
    last_first = sorted(outlets(demo_url)["name"], key=str.casefold, reverse=True)
    visit(page, f"{demo_url}/?outlets_sort=Outlet")
    page.get_by_role("columnheader", name="Outlet").get_by_role("link").press("Enter")
    expect(names(page)).to_have_text(last_first[:25])
    page.get_by_role("link", name="Next").press("Enter")
    expect(names(page)).to_have_text(last_first[25:50])
    assert [row["name"] for row in downloaded(page)] == last_first
    names(page).first.press("Enter")
    expect(page.locator(".evidence h1")).to_have_text(last_first[25])
    page.go_back()
    expect(names(page)).to_have_text(last_first[25:50])
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 100")


def test_a_search_that_was_not_entered_is_in_the_download(page, demo_url):
    visit(page, demo_url)
    page.get_by_role("textbox", name="Search").fill("Tarnhelm")
    assert domains(downloaded(page)) == sorted(outlets(demo_url, "q=Tarnhelm")["domain"])


def test_a_phone_picks_a_month_and_scrolls_past_the_chart(phone, demo_url):
    dark = outlets(demo_url, "blackout=true")
    month = dark["crawler_blocked_by"].str[:7].mode()[0]
    visit(phone, demo_url)
    open_from_menu(phone, "Timeline")
    expect(phone.locator(".masthead details")).not_to_have_attribute("open", "")

    chart = phone.locator(".mark-area").first
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    top, touch = chart.bounding_box()["y"], phone.context.new_cdp_session(phone)
    for kind, y in (("touchStart", 400), ("touchMove", 350), ("touchMove", 250), ("touchEnd", None)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}] if y else []})
    phone.wait_for_function(f"document.querySelector('.mark-area').getBoundingClientRect().y < {top - 50}")
    expect(phone).to_have_url(f"{demo_url}/timeline")

    phone.get_by_text("Only archive.org_bot").tap()
    expect(phone.locator(".lead")).to_contain_text(re.compile(r"known in \w+ \d+ shut out archive.org_bot"))
    for key in ("from", "to"):
        choose(phone, key, f"{pd.Timestamp(month):%B %Y}")
        expect(phone).to_have_url(re.compile(f"{key}={month}"))
    shown = downloaded(phone)
    phone.reload()
    expect(phone.get_by_text(f"Dated in {pd.Timestamp(month):%B %Y}: {len(shown)} of")).to_be_visible()
    assert set(dark[dark["crawler_blocked_by"].str[:7] == month]["domain"]) & set(domains(shown))
    assert {row["Month"]: int(row["Starts"]) for row in downloaded(phone, "starts")}[
        f"{pd.Timestamp(month):%b %Y}"
    ] == len(shown)


def test_a_week_its_summary_its_diff_and_its_feed_follow_the_view(page, demo_url):
    visit(page, f"{demo_url}/changes?week=all")
    choose(page, "state", "Ohio")
    number = len(pd.read_csv(f"{demo_url}/api/changes.csv?state=OH"))
    expect(page.locator(".lead")).to_contain_text(f"All weeks: {number} changes")
    expect(page.locator(".st-key-url_week input")).to_have_value(f"All weeks: {number} changes")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"{demo_url}/feed.xml?state=OH"

    row = page.locator("#changes tr", has_text="Blackout began").last
    name = row.locator("th").inner_text().strip()
    row.get_by_role("link", name="Blackout began").click()
    expect(page).to_have_url(re.compile("change="))
    page.reload()
    expect(page.locator(".pulse p strong")).to_have_text(name)
    expect(page.locator("pre mark.new").first).to_be_visible()


def test_owners_shows_every_row_keeps_its_chain_and_gives_its_chart(page, demo_url):
    owners = outlets(demo_url, "scope=local")["owner"].dropna().unique()
    visit(page, f"{demo_url}/owners?scope=local&chain={quote('Tarnhelm Newspapers')}")
    expect(names(page, "owners")).to_have_count(len(owners))
    expect(page.locator(".st-key-url_chain input")).to_have_value("Tarnhelm Newspapers")
    assert [row["Owner"] for row in downloaded(page, "owners")] == names(page, "owners").all_text_contents()
    assert len(downloaded(page, "owners-chart")) == len(owners)

    with page.expect_download() as download:
        page.locator(".st-key-download_owners_xlsx button:visible").click()
    assert download.value.suggested_filename.startswith("fictional-owners-local-")
    about = pd.read_excel(download.value.path(), "about").iloc[0]
    assert [about["title"], about["filters"]] == ["Owners", "Local"]
    assert about["source"].startswith(f"{demo_url}/owners?scope=local")

    page.get_by_role("link", name="Skip to the results").press("Enter")
    page.keyboard.press("Tab")
    expect(names(page, "owners").first).to_be_focused()

    page.get_by_text("Embed this chart").click()
    image = f"{demo_url}/chart/owners.svg?scope=local"
    expect(page.locator("pre.copy")).to_contain_text(f'<img src="{image}" alt="Fictional')
    assert page.get_by_role("link", name="Image as SVG").evaluate("link => link.href") == image
    assert b"<svg" in servers.fetch(image)


def test_the_picker_opens_only_the_outlet_that_was_typed(phone, sample_url):
    visit(phone, f"{sample_url}/evidence")
    box = phone.get_by_role("textbox", name="Outlet")
    box.fill("https://www.open.example/a/story?utm_source=x")
    box.press("Enter")
    expect(phone.locator(".evidence h1")).to_have_text("Open")
    for typed in ("sport.herald.example/a", "herlad.example"):
        box.fill(typed)
        phone.get_by_role("button", name="Find").tap()
        phone.get_by_role("link", name="Herald").tap()
        expect(phone.locator(".evidence h1")).to_have_text("Herald")
    phone.locator(".cite + button").tap()
    expect(phone.get_by_role("button", name="Copied")).to_be_visible()
    assert "/api/robots/" in phone.evaluate("navigator.clipboard.readText()")

    open_from_menu(phone, "Check a page")
    phone.get_by_role("textbox", name="The story’s address").fill("herald.example/2026/story")
    phone.get_by_role("button", name="Check", exact=True).tap()
    expect(phone).to_have_url(f"{sample_url}/check?url=herald.example%2F2026%2Fstory")
    expect(phone.locator("pre mark").first).to_be_visible()


@pytest.mark.parametrize("device", ["page", "phone"])
def test_every_page_fits_its_screen_and_passes_axe(request, demo_url, device):
    """The desktop is light and the phone is dark."""
    tab = request.getfixturevalue(device)
    visit(tab, f"{demo_url}/?state=OH")
    assert len(menu_titles(tab)) == len(PAGES)
    for title in menu_titles(tab):
        open_from_menu(tab, title)
        if title == "Evidence":
            tab.get_by_role("textbox", name="Outlet").fill(outlets(demo_url, "blackout=true")["domain"][0])
            tab.keyboard.press("Enter")
            expect(tab.locator(".evidence")).to_be_visible()
            settle(tab)
        width = tab.viewport_size["width"]
        assert tab.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= width, title
        answers = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
        assert all(right <= width for right in tab.locator(".grid tr > :nth-child(2)").evaluate_all(answers)), title
        faults = [
            (fault["id"], node["html"][:150])
            for fault in Axe().run(tab).response["violations"]
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
            if fault["id"] == "color-contrast" or tab.locator(node["target"][0]).evaluate("e => !!e.closest('.pulse')")
        ]
        assert faults == [], title


def test_hostile_text_stays_text_on_every_page(page, sample_url):
    def assert_harmless():
        assert page.locator("img[src*=trap]").count() == 0, page.url
        assert page.evaluate("window.trapped") is None, page.url

    visit(page, f"{sample_url}/?state={quote(HOSTILE[:60])}")
    choose(page, "owner", "![m](//trap.example/m)")
    expect(extent(page)).to_have_text("1 row")
    for title in menu_titles(page):
        open_from_menu(page, title)
        if title == "Owners":
            expect(page.locator("svg text", has_text="<img src").first).to_be_attached()
            page.locator("path[aria-label*='<img src']").first.hover(force=True)
            expect(page.locator("#vg-tooltip-element")).to_contain_text("<img src")
        assert_harmless()
    visit(page, f"{sample_url}/timeline?chart=outlet-starts")
    expect(page.locator("svg text", has_text="<img src").first).to_be_attached()
    assert_harmless()
    for path in ("evidence?outlet=evil.example", "outlet/evil.example"):
        page.goto(f"{sample_url}/{path}")
        expect(page.locator("h1")).to_contain_text("<img src=//trap.example/h")
        assert_harmless()


def test_deciding_lines_are_in_view_in_a_long_file(page, sample_url):
    visit(page, f"{sample_url}/evidence?outlet=long.example")
    expect(page.locator("pre mark", has_text="2000Disallow: /").first).to_be_in_viewport()
