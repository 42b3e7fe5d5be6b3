"""From a click on a filter to the first frame that shows its result, timed inside Chromium."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import Figure
from benchmarks.stores import FIVE_YEARS, Stores
from tests import servers

_ROUNDS, _WARM_UP = 30, 4
# The caption is the last thing on the page, so the table above it has been sent by the time that it changes.
_CLICK = """async () => {
    const caption = () => [...document.querySelectorAll("[data-testid=stCaptionContainer]")].at(-1).textContent;
    const button = [...document.querySelectorAll("button")].find(b => b.textContent === "In blackout");
    const before = caption(), started = performance.now();
    button.click();
    await new Promise(changed => new MutationObserver((_, observer) => {
        if (caption() !== before) { observer.disconnect(); changed(); }
    }).observe(document.body, {subtree: true, childList: true, characterData: true}));
    await new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)));
    return performance.now() - started;
}"""


def _open(browser: Any, url: str) -> Any:
    page = browser.new_page(viewport={"width": 1360, "height": 1100})
    page.goto(url)
    page.get_by_text("A download holds").wait_for(timeout=60_000)
    return page


def _click(page: Any) -> float:
    page.wait_for_timeout(400)
    return float(page.evaluate(_CLICK))


def measure(stores: Stores) -> Iterator[Figure]:
    if not servers.CHROMIUM:
        yield Figure("A filter click", "not measured: Chromium is missing", "", "", "", False)
        return
    one_widget = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("one_widget.py"), "--server.port")
    ours = [
        servers.server(PULSE_DATA_DIR=str(stores.get(*size)), PULSE_SCHEDULER="false")
        for size in ((1_000, 1), (10_000, FIVE_YEARS))
    ]
    with contextlib.ExitStack() as stack:
        browser = stack.enter_context(servers.chromium())
        urls = [stack.enter_context(server).url for server in (servers.server(one_widget), *ours)]
        pages = [_open(browser, url) for url in (f"{urls[0]}/?table", *urls)]
        # In turns, so that a busy moment on the machine falls on all alike.
        rounds = [[_click(page) for page in pages] for _ in range(_WARM_UP + _ROUNDS)][_WARM_UP:]
    table, least, small, large = map(median, zip(*rounds, strict=True))
    yield Figure(
        "A filter click, 1,000 outlets",
        f"{small:.0f} ms",
        f"one widget {least:.0f} ms; with a bare table {table:.0f} ms",
        f"{small / least:.2f} ×",
        "≤ 2 ×",
        small <= 2 * least,
    )
    work = "The same, 10,000 outlets and five years"
    yield Figure(
        work,
        f"{large:.0f} ms",
        f"1,000 outlets {small:.0f} ms",
        f"{large / small:.2f} ×",
        "≤ 1.5 ×",
        large <= 1.5 * small,
    )
