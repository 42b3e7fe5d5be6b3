"""The least that a Streamlit app can do for a click."""

import streamlit as st

chosen = st.segmented_control("Blackout", ["In blackout", "No blackout"], selection_mode="multi")
st.caption(f"{len(chosen)} chosen. A download holds nothing.")
