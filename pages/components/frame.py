"""What surrounds every page: the theme, the notices, and the way to show HTML."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from pipeline.figures.counts import Counts
from pipeline.web import html, notices, server
from pipeline.web.view import View
from pipeline.wording import headlines, labels

ROOT = "./"  # every page is one step below the site's address
_LOGO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} 32">
<rect width="{width}" height="32" rx="3" fill="#1F4E79"/>
<path d="M5 17h6l3-8 4 14 3-6h6" fill="none" stroke="#fff" stroke-width="2.4" stroke-linejoin="round"/>
<text x="34" y="21" font-family="Georgia,serif" font-size="15" fill="#fff" textLength="128">IA Blackout Pulse</text>
</svg>"""
_LAYOUT = """
[data-testid="stMainBlockContainer"]{padding-top:4.6rem;max-width:82rem}
[data-testid="stHeading"] h1{font-size:clamp(1.6rem,1.2rem + 1.6vw,2.2rem);padding:.3rem 0 .4rem}
[data-testid="stHeading"] h2,[data-testid="stMarkdown"] h2{font-size:1.4rem}
[data-testid="stMarkdown"] :is(p,li){max-width:52rem}
[data-testid="stMarkdownContainer"]:has(>table){overflow-x:auto}
[data-testid="stAlertContainer"]{padding:.5rem .9rem}
"""


def view() -> View:
    return server.current().view()


def base_url() -> str:
    """The site's address, for what readers copy."""
    here = (st.context.url or "http://127.0.0.1:8501").rstrip("/")
    on_subpage = here.count("/") > 2 and st.session_state.get("page") != "Roster"
    return server.current().settings.site_url(here.rpartition("/")[0] if on_subpage else here)


def show(*markup: Markup) -> None:
    st.html(f'<div class="pulse">{"".join(markup)}</div>')


def show_part(name: str, *values: Any) -> None:
    show(html.part(name, *values))


def show_counts(counts: Counts, more: str = "") -> None:
    show_part("lead", headlines.headline(counts), f"{headlines.caveats(counts)} {more}")


def begin(title: str) -> None:
    st.session_state["arrived"] = st.session_state.get("page") != title
    st.session_state["page"] = title
    st.set_page_config(page_title=f"{title} · IA Blackout Pulse", page_icon=_LOGO.format(width=32), layout="wide")
    st.logo(_LOGO.format(width=172), size="large")
    st.html(f"<style>{html.stylesheet()}{_LAYOUT}</style>")


def _notices(shown: View, was_running: bool) -> None:
    running = server.current()
    now, progress = running.view(), running.health().progress
    # Only a first run redraws the page as it goes. Later, a redraw would mostly cost the reader their place.
    if (was_running and not progress) or (now is not shown and notices.is_incomplete(shown)):
        st.rerun()
    for notice in notices.notices(now, progress, scheduled=running.scheduler is not None):
        st.info(notice)
    if progress:
        st.progress(
            progress.done / max(progress.total, 1), f"{labels.STAGES[progress.stage]} {labels.how_far(progress)}"
        )


def show_notices() -> None:
    shown, running = view(), server.current().health().progress is not None
    with st.container():  # always there, so that a notice coming or going does not move the widgets below
        st.fragment(_notices, run_every=3 if running or notices.is_incomplete(shown) else None)(shown, running)
