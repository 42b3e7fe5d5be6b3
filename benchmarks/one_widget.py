"""The least that a Streamlit app can do for a click. With ?table it shows what a bare table adds to that."""

import streamlit as st

chosen = st.segmented_control("Blackout", ["In blackout", "No blackout"], selection_mode="multi")
if "table" in st.query_params:
    rows = range(450 if chosen else 1000)
    st.dataframe({f"Column {n}": [f"Cell {row + len(chosen)}" for row in rows] for n in range(11)}, height=563, key="t")
st.caption(f"{len(chosen)} chosen. A download holds nothing.")
