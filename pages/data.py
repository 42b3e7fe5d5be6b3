"""The licence, a sentence to cite, and the ways to get the data."""

import shlex

import streamlit as st

from pages.components import frame
from pipeline.model.tables import EXPORTED
from pipeline.web import html
from pipeline.web.datapackage import column_table
from pipeline.web.notices import citation

view, base = frame.view(), frame.base_url()
st.title("Take the data", anchor=False)
st.markdown(
    "Our observations are in the public domain under [CC0 1.0](https://creativecommons.org/publicdomain/zero/1.0/). "
    "The roster’s names, places and owners keep the credits that the Method page gives."
)

st.header("Cite it", anchor=False)
if sentence := citation(view, base):
    st.code(sentence, language=None, wrap_lines=True)
else:
    st.info("No robots.txt has been read yet, so there is no figure to cite.")

st.header("Load it", anchor=False)
st.code(f"import pandas as pd\n\noutlets = pd.read_csv({f'{base}/api/outlets.csv?blackout=true'!r})", wrap_lines=True)
st.code(f"curl {shlex.quote(f'{base}/api/outlets.json?status=blocked&state=OH')}", "bash", wrap_lines=True)
st.markdown(
    "The filters are `blackout`, `status`, `agent`, `state`, `owner`, `scope` and `q`, as in the roster’s own address. "
    "Every response allows requests from other sites, and has an ETag."
)
frame.show(html.part("downloads", frame.ROOT, list(EXPORTED)))

st.header("Reproduce a figure", anchor=False)
st.markdown(
    "The observations table has every fetch with its time and SHA-256, and `/api/robots/SHA256` always serves those "
    "bytes. With a copy of the store, this gives the table as it stood at the end of a day:"
)
st.code(f"ia-blackout-pulse export --as-of {view.tables.generated_at:%Y-%m-%d} --blackout", "bash", wrap_lines=True)

st.header("Columns", anchor=False)
st.caption("Times are ISO 8601 in UTC. In CSV a list is joined by `|`, and a would-be formula gets a `'` in front.")
for tab, kind in zip(st.tabs(list(EXPORTED)), EXPORTED.values(), strict=True):
    tab.markdown(column_table(kind))
