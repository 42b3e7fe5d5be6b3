"""The navigation. It lives in pages/, since beside that folder the first deep link after a start would skip it."""

import streamlit as st

from pages.components import frame
from pipeline.model.errors import StoreError

PAGES = {
    "": [
        st.Page("roster.py", title="Roster", default=True),
        st.Page("timeline.py", title="Timeline"),
        st.Page("changes.py", title="Changes"),
    ],
    "Explore": [
        st.Page("map.py", title="Map"),
        st.Page("owners.py", title="Owners"),
        st.Page("nieman.py", title="Against Nieman Lab"),
    ],
    "Look up": [
        st.Page("evidence.py", title="Evidence"),
        st.Page("check.py", title="Check a page"),
    ],
    "About": [
        st.Page("method.py", title="Method"),
        st.Page("data.py", title="Data"),
    ],
}

page = st.navigation(PAGES, position="top")
frame.begin(page.title)
try:
    frame.show_notices()
    page.run()
except StoreError as error:
    st.error(f"Nothing can be shown, as {error.public}. Its operator should run `ia-blackout-pulse verify`.")
