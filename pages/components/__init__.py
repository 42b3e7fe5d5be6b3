"""Widgets and charts that pages share.

Streamlit reads Markdown in titles, captions, alerts and labels, and escaping does not stop it. So other people's text
goes only into tables, list options, chart data and the functions of `frame`.
"""
