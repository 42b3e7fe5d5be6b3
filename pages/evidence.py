"""One outlet's verdict and the lines that say so."""

import streamlit as st

from pages.components import frame
from pipeline.model.addresses import domain_of
from pipeline.model.text import printable
from pipeline.web import server
from pipeline.web.evidence import evidence
from pipeline.web.links import Links


def choose() -> None:
    st.query_params.from_dict({"outlet": domain} if (domain := st.session_state["outlet"]) else {})


view = frame.view()
asked = domain_of(st.query_params.get("outlet", "").strip().lower())
outlet = view.ever_listed.get(asked)
labels = view.remember("labels", lambda: {o.domain: printable(f"{o.name} ({o.domain})") for o in view.outlets})

st.session_state["outlet"] = asked if asked in labels else None
st.selectbox(
    "Outlet",
    labels,
    index=None,
    format_func=labels.__getitem__,
    key="outlet",
    on_change=choose,
    placeholder="Type a name or a domain",
    filter_mode="contains",
    width=520,
)
if outlet:
    frame.show(evidence(view, outlet, server.current().settings, Links(frame.ROOT, frame.base_url())))
elif asked:
    frame.show_part("problem", f"{asked[:100]} is not a tracked outlet. Choose one above.")
else:
    st.title("See the evidence", anchor=False)
    st.markdown("Choose an outlet to see its verdict, the lines of its robots.txt that say so, and since when.")
