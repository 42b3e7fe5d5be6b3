"""The navigation. It lives in pages/, since beside that folder the first deep link after a start would skip it."""

import streamlit as st

from pages.components import frame
from pipeline.model.errors import StoreError
from pipeline.wording.command import command

# Each page's file, which is also its address, with its title and whether it takes the filters. The first is home.
PAGES = (
    ("roster", "Roster", True),
    ("timeline", "Timeline", True),
    ("compare", "Compare", True),
    ("lost", "What is lost", True),
    ("changes", "Changes", True),
    ("map", "Map", True),
    ("owners", "Owners", True),
    ("nieman", "Against Nieman Lab", False),
    ("evidence", "Evidence", False),
    ("check", "Check a page", False),
    ("method", "Method", False),
    ("data", "Data", True),
)

menu = [(st.Page(f"{name}.py", title=title, default=name == PAGES[0][0]), filtered) for name, title, filtered in PAGES]
page = st.navigation([page for page, _ in menu], position="hidden")
frame.begin(page, menu)
try:
    frame.show_notices()
    page.run()
except StoreError as error:
    st.error(f"Nothing can be shown, as {error.public}. Its operator should run `{command('verify')}`.")
