"""Whether the Archive may fetch one page. It is the only page that judges a file, and it fetches nothing."""

import streamlit as st

from pages.components import frame
from pipeline.model.errors import InputError, PulseError
from pipeline.web import check_html
from pipeline.web.links import Links

TRACKED, OWN = "A story on a tracked outlet", "A robots.txt of my own"


def check_tracked() -> None:
    with st.form("tracked", border=False):
        typed = st.text_input("The story’s address", placeholder="news.example/2026/01/15/a-story/", width=720)
        st.form_submit_button("Check", type="primary")
    if not typed.strip():
        return
    frame.show(check_html.tracked(frame.view(), typed, Links(frame.ROOT)))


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
    frame.show(check_html.own(upload.getvalue() if upload else pasted.encode(errors="replace"), typed))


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
