"""The filters. They are kept in the URL under the API's names and values, and follow the reader from page to page.

Streamlit's own binding would put the labels in the URL, and drops the values when the page changes.
"""

from collections.abc import Collection

import streamlit as st

from pages.components import frame
from pipeline.figures.filters import FILTERS, Filters, Labels
from pipeline.model.errors import InputError
from pipeline.model.text import printable
from pipeline.web.view import View

_MOST_IN_A_ROW = 5


def kept() -> Filters:
    filters: Filters = st.session_state.get("filters", Filters())
    return filters


def open_roster(filters: Filters) -> None:
    st.session_state["filters"] = filters
    st.switch_page("roster.py", query_params=filters.by_key)


def open_outlet(domain: str) -> None:
    """With the filters, as Streamlit puts the new query on the old page's address too, and Back leads there."""
    st.switch_page("evidence.py", query_params={"outlet": [domain]} | kept().by_key)


def _in_url() -> tuple[tuple[str, str], ...]:
    return tuple((name, value) for name in FILTERS for value in st.query_params.get_all(name))


def _changed(name: str) -> None:
    value = st.session_state[f"filter_{name}"]
    st.session_state["filters"] = kept().replace(name, *([value.strip()] if name == "q" else value))
    st.session_state["filter_touched"] = True


def _follow_url(view: View, arrived: bool) -> None:
    """A link or the Back button sets the filters. Arriving from another page with none in the URL keeps them."""
    state, pairs = st.session_state, _in_url()
    if not state.pop("filter_touched", False) and (pairs or not arrived) and pairs != kept().pairs:
        valid: list[tuple[str, str]] = []
        for pair in pairs:
            try:
                valid += Filters.parse([pair], view.choices).pairs
            except InputError as error:
                frame.show_part("problem", f"A filter in the address was ignored: {error}")
        state["filters"] = Filters.parse(valid, view.choices)


def _write_url(filters: Filters) -> None:
    if _in_url() != filters.pairs:
        others = {name: st.query_params.get_all(name) for name in st.query_params if name not in FILTERS}
        st.query_params.from_dict(others | filters.by_key)


def keep_in_url(name: str, value: str | None) -> None:
    """For a page's own choices, so that a reader can link to them."""
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def _widget(name: str, valid: Labels, filters: Filters, arrived: bool) -> None:
    def label(value: str) -> str:
        return printable(valid.get(value, value))

    key, chosen = f"filter_{name}", filters.values(name)
    value = "".join(chosen) if name == "q" else chosen
    if arrived or st.session_state.get(key) != value:  # not always: the browser redraws every widget that is set
        st.session_state[key] = value
    if name == "q":
        hint = FILTERS[name].help
        st.text_input("Search", key=key, on_change=_changed, args=(name,), placeholder=hint, max_chars=200)
    elif name == "blackout":
        st.segmented_control(
            FILTERS[name].title,
            list(valid),
            selection_mode="multi",
            format_func=label,
            key=key,
            on_change=_changed,
            args=(name,),
            help=FILTERS[name].help,
        )
    else:
        options = list(dict.fromkeys([*valid, *chosen]))  # an owner may have left the roster since it was chosen
        st.multiselect(
            FILTERS[name].title,
            options,
            format_func=label,
            key=key,
            on_change=_changed,
            args=(name,),
            placeholder="Any",
        )


def filter_bar(view: View, names: Collection[str] = FILTERS) -> Filters:
    """Shows and returns the filters in `names`. The others wait for a page that uses them."""
    with st.container():
        arrived = st.session_state.pop("arrived", False)
        _follow_url(view, arrived)
        filters = kept()
        _write_url(filters)
        shown = [name for name in dict.fromkeys(("blackout", "q", *FILTERS)) if name in names]
        for row in (shown[:2], shown[2:]) if len(shown) > _MOST_IN_A_ROW else (shown,):
            with st.container(horizontal=True):
                for name in row:
                    _widget(name, view.choices[name], filters, arrived)
        applied = filters.only(names)
        if applied != filters:
            st.caption(
                "Your other filters are kept for the roster. They would distort this page’s totals, so it ignores them."
            )
    return applied
