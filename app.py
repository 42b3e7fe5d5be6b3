"""Joins the pages, the routes and the scheduler. Start it with `streamlit run app.py`."""

import sys
from pathlib import Path

import streamlit as st

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))

from pipeline import tracker  # noqa: E402
from pipeline.publish.routes import ROUTES  # noqa: E402

tracker.open_or_exit()
app = st.App(str(HERE / "pages" / "_router.py"), lifespan=tracker.lifespan, routes=ROUTES)
