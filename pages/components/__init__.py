"""Widgets and charts that pages share.

Streamlit reads Markdown in titles, captions, alerts and labels, and escaping does not stop it. So other people's text
goes only into table cells, list options, chart data and `frame.show`.
"""
