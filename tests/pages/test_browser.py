"""Real journeys in Chromium."""

import csv
import json
import os
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import servers
from tests.sample_outlets import HOSTILE

pytestmark = pytest.mark.skipif(not servers.CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
expect.set_options(timeout=30_000)
PAGES = (
    "",
    "timeline",
    "changes",
    "map",
    "owners",
    "nieman",
    "evidence?outlet=evil.example",
    "check",
    "method",
    "data",
)


@pytest.fixture(scope="module")
def browser():
    assert servers.CHROMIUM, "CI must have Chromium"
    with servers.chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def demo_url():
    with servers.server((sys.executable, "-m", "ia_blackout_pulse", "demo", "--port")) as process:
        yield process.url


@pytest.fixture
def sample_url(sample):
    with servers.server((sys.executable, "-m", "streamlit", "run", "app.py", "--server.port")) as process:
        yield process.url


@pytest.fixture
def page(browser):
    context, requested = browser.new_context(viewport={"width": 1360, "height": 1400}), []
    context.on("request", lambda request: requested.append(request.url))
    yield context.new_page()
    context.close()
    assert [url for url in requested if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []


def settle(page):
    expect(page.locator("[data-testid=stApp][data-test-script-state=notRunning] h1")).to_be_visible()
    expect(page.locator("[data-stale=true], [data-testid=stSkeleton]")).to_have_count(0)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def visit(page, url):
    page.goto(url)
    settle(page)


def choose(page, label, option):
    page.get_by_test_id("stMultiSelect").filter(has_text=label).get_by_role("combobox").click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def downloaded(page, form="CSV"):
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {form}").click()
    text = Path(download.value.path()).read_text("utf-8")
    return list(csv.DictReader(text.splitlines(keepends=True))) if form == "CSV" else json.loads(text)["rows"]


def click_cell(page, x, row):
    """The table is a canvas. Row -1 is its header."""
    settle(page)
    canvas = page.get_by_test_id("data-grid-canvas").first
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    page.mouse.move(box["x"] + x, box["y"] + 35 * (row + 1.5), steps=5)
    page.wait_for_timeout(300)
    page.mouse.click(box["x"] + x, box["y"] + 35 * (row + 1.5), delay=50)


def test_filter_download_timeline_and_outlet(page, demo_url):
    blocked = pd.read_csv(f"{demo_url}/api/outlets.csv?status=blocked")
    visit(page, demo_url)
    choose(page, "Status", "Blocked")
    expect(page).to_have_url(f"{demo_url}/?status=blocked")
    expect(page.get_by_text(f"{len(blocked)} of 900 outlets")).to_be_visible()
    assert sorted(row["domain"] for row in downloaded(page)) == sorted(blocked["domain"])
    assert sorted(row["domain"] for row in downloaded(page, "JSON")) == sorted(blocked["domain"])

    page.get_by_role("link", name="Timeline").click()
    expect(page).to_have_url(f"{demo_url}/timeline?status=blocked")
    expect(page.get_by_text(f"{len(blocked)} outlets in blackout")).to_be_visible()
    expect(page.locator(".mark-area path").first).to_be_visible()
    assert page.locator(".mark-area path").first.bounding_box()["width"] > 500

    page.get_by_role("link", name="Roster").click()
    expect(page).to_have_url(f"{demo_url}/?status=blocked")
    click_cell(page, 42, row=1)
    expect(page.locator(".evidence h1")).to_have_text(sorted(blocked["name"], key=str.casefold)[1])
    expect(page.locator("pre mark.rule").first).to_contain_text("Disallow: /")

    page.go_back()
    expect(page.get_by_text(f"{len(blocked)} of 900 outlets")).to_be_visible()
    settle(page)
    page.get_by_text("About", exact=True).first.click()
    page.get_by_text("Method", exact=True).click()
    expect(page.get_by_role("heading", name="Method")).to_be_visible()
    page.get_by_role("link", name="Roster").click()
    expect(page).to_have_url(f"{demo_url}/?status=blocked")
    expect(page.get_by_test_id("stMultiSelect").first).to_contain_text("Blocked")


def test_a_sorted_row_opens_its_own_outlet(page, demo_url):
    visit(page, f"{demo_url}/?state=OH")
    for _ in range(2):  # up, then down
        click_cell(page, 130, row=-1)
    click_cell(page, 42, row=0)
    last = max(pd.read_csv(f"{demo_url}/api/outlets.csv?state=OH")["name"], key=str.casefold)
    expect(page.locator(".evidence h1")).to_have_text(last)


def test_from_the_map_to_one_states_blocked_outlets(page, demo_url):
    visit(page, f"{demo_url}/map")
    page.locator("path[aria-label*='Colorado']").click()
    expect(page).to_have_url(f"{demo_url}/?state=CO")
    settle(page)
    choose(page, "Status", "Blocked")
    expect(page).to_have_url(f"{demo_url}/?status=blocked&state=CO")
    expected = pd.read_csv(f"{demo_url}/api/outlets.csv?state=CO&status=blocked")
    expect(page.get_by_text(f"{len(expected)} of 900 outlets")).to_be_visible()
    assert sorted(row["domain"] for row in downloaded(page)) == sorted(expected["domain"]) != []


def test_brushing_filters_the_table_and_its_download(page, demo_url):
    visit(page, f"{demo_url}/timeline")
    area = page.locator(".mark-area path").first
    expect(area).to_be_visible()
    box = area.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + box["height"] / 2, steps=5)
    page.mouse.up()
    caption = page.get_by_text("Only those dated from")
    expect(caption).to_be_visible()
    page.wait_for_timeout(1000)
    first, last = (pd.Timestamp(day).date() for day in re.findall(r"\w{3} \d+, \d{4}", caption.inner_text()))
    dark = pd.read_csv(f"{demo_url}/api/outlets.csv?blackout=true", parse_dates=["blackout_start"])
    expected = dark[dark["blackout_start"].dt.date.between(first, last)]
    assert 0 < len(expected) < len(dark)
    assert sorted(row["domain"] for row in downloaded(page)) == sorted(expected["domain"])


def test_from_a_change_to_its_diff_to_the_permalink(page, demo_url):
    visit(page, f"{demo_url}/changes")
    first = page.locator(".pulse p strong").inner_text()
    click_cell(page, 42, row=2)
    expect(page.locator(".pulse p strong")).not_to_have_text(first)
    name = page.locator(".pulse p strong").inner_text()
    expect(page.locator("pre mark.new").first).to_contain_text("archive.org_bot")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Permalink").click()
    expect(opened.value.locator("h1")).to_have_text(name)
    expect(opened.value.locator("li:target")).to_contain_text("began asking")


def test_hostile_text_stays_text_on_every_page(page, sample_url):
    for path in (*PAGES, f"?owner={HOSTILE[:60]}", "outlet/evil.example"):
        if path.startswith("outlet/"):
            page.goto(f"{sample_url}/{path}")
        else:
            visit(page, f"{sample_url}/{path}")
        if path in ("timeline", "owners"):
            expect(page.locator("svg text", has_text="<img src").first).to_be_attached()
            page.locator("[aria-label*='<img src']:is(path)").first.hover(force=True)
            expect(page.locator("#vg-tooltip-element")).to_contain_text("<img src")
        if path == "":
            page.get_by_test_id("stMultiSelect").filter(has_text="Owner").get_by_role("combobox").click()
            page.get_by_role("option").filter(has_text="![m](//trap.example/m)").click()
            expect(page.get_by_text("1 of 11 outlets")).to_be_visible()
        assert page.locator("img[src*=trap]").count() == 0, path
        assert page.evaluate("window.trapped") is None, path
    expect(page.locator("h1")).to_contain_text("<img src=//trap.example/h")


def test_deciding_lines_are_in_view_in_a_long_file(page, sample_url):
    page.set_viewport_size({"width": 1280, "height": 900})
    visit(page, f"{sample_url}/evidence?outlet=long.example")
    expect(page.locator("pre mark.rule").first).to_have_text("2000Disallow: /")
    expect(page.locator("pre mark.rule").first).to_be_in_viewport()
