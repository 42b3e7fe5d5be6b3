"""Whether the Archive may fetch one page. It is the only page that judges a file, and it fetches nothing."""

import streamlit as st

from pages.components import frame
from pipeline.model.errors import InputError, PulseError
from pipeline.robots.access import Access, access
from pipeline.robots.verdict import judge
from pipeline.web import html
from pipeline.web.lines import marked_file, marked_lines
from pipeline.web.page_check import calendar_url, check_page, reason, typed_page
from pipeline.wording import labels, sentences

TRACKED, OWN = "A story on a tracked outlet", "A robots.txt of my own"


def show_answer(found: Access, body: bytes, since: str | None = None) -> None:
    lines = None
    if found.line and found.agent_line:
        lines = marked_lines(body, {found.agent_line: "agent", found.line: "allow" if found.allowed else "rule"})
    frame.show_part("answer", found, reason(found), lines, since)


def show_calendar(url: str) -> None:
    frame.show_part("paragraph", "To see what was saved of this page, open", calendar_url(url), "its Wayback calendar.")


def check_tracked() -> None:
    with st.form("tracked", border=False):
        typed = st.text_input("The story’s address", placeholder="news.example/2026/01/15/a-story/", width=720)
        st.form_submit_button("Check", type="primary")
    if not typed.strip():
        return
    view = frame.view()
    page = check_page(view, typed)
    link = f"{frame.ROOT}outlet/{page.outlet.domain}"
    frame.show(
        html.part("lead", f"{page.outlet.name}: {page.path}", None),
        html.part("paragraph", sentences.file_used(page.outlet), link, "See its evidence."),
    )
    body = view.body(page.outlet.robots_sha256) or b""
    for answer in page.answers:
        show_answer(answer.access, body, answer.since)
    show_calendar(page.url)


def check_own() -> None:
    with st.form("own", border=False, width=720):
        typed = st.text_input("A path, or a whole address", placeholder="/2026/01/15/a-story/")
        pasted = st.text_area("Paste a robots.txt", height=180)
        upload = st.file_uploader("Or upload one, of at most 2 MiB")
        submitted = st.form_submit_button("Check", type="primary")
    if upload and pasted.strip():
        raise InputError("there is both a pasted file and an uploaded one: remove one of them")
    if not upload and not pasted.strip():
        if submitted:
            raise InputError("paste or upload a robots.txt first")
        return
    path, url = typed_page(typed)
    body = upload.getvalue() if upload else pasted.encode(errors="replace")
    verdict = judge(body)
    if verdict.failure_reason:
        hint = ". If it was saved as UTF-16 or “Unicode”, save it as UTF-8" if b"\0" in body[:100] else ""
        raise InputError(labels.FAILURES[verdict.failure_reason] + hint)
    frame.show_part("lead", f"Your file, for {path}", None)
    for found in access(body, path):
        show_answer(found, body)
    if url:
        show_calendar(url)
    frame.show_part("whole_verdict", verdict, marked_file(body, verdict))


st.title("May the Archive fetch this page?", anchor=False)
mode = st.radio("What to check", (TRACKED, OWN), horizontal=True, label_visibility="collapsed")
try:
    check_tracked() if mode == TRACKED else check_own()
except PulseError as error:
    frame.show_part("problem", f"That cannot be checked: {error}.")

st.markdown("""
## What this can mean for earlier captures

For years the Wayback Machine hid pages that it had already saved once a site’s *current* robots.txt disallowed them.
Since 2017 it relies less on robots.txt, so a rule may or may not have that effect now. The page’s calendar shows which.

- **Hidden is not deleted.** The captures are still kept.
- **Lifting the rule can restore them.**
- **What was never saved cannot come back.** A page that changes or goes while the Archive stays out is lost to it.

This page fetches nothing, and does not store your file.
""")
