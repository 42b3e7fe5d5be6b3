"""Joins the pages, the routes and the scheduler. Start it with `streamlit run app.py`."""

import sys
from pathlib import Path

import streamlit as st

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))

from pipeline.web import server  # noqa: E402
from pipeline.web.routes import ROUTES  # noqa: E402

server.open_or_exit()
app = st.App(str(HERE / "pages" / "_router.py"), lifespan=server.lifespan, routes=ROUTES)
