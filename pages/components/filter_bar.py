"""The filters. They are kept in the URL under the API's names and values, and follow the reader from page to page.

Streamlit's own binding would put the labels in the URL, and drops the values when the page changes.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.components import frame
from pipeline.figures.filters import NAMES, UNKNOWN, Filters, choices
from pipeline.model import states
from pipeline.model.agents import ALL_AGENTS, ARCHIVE_AGENTS
from pipeline.model.errors import InputError
from pipeline.model.text import printable
from pipeline.web.view import View
from pipeline.wording import labels

_MOST_IN_A_ROW = 5
_TITLES = {"status": "Status", "agent": "Agent", "state": "State", "owner": "Owner", "scope": "Scope"}
_LABELS = {
    "blackout": {"true": "In blackout", "false": "No blackout"},
    "status": labels.STATUSES,
    "agent": {agent: f"{agent} {'shut out' if agent in ARCHIVE_AGENTS else 'restricted'}" for agent in ALL_AGENTS},
    "state": states.NAMES,
    "scope": {"local": "Local", "national": "National"},
}
_BLACKOUT_HELP = (
    "A blackout bars the Archive from the whole site or from its stories. “Blocked” alone misses the second kind."
)


def kept() -> Filters:
    filters: Filters = st.session_state.get("filters", Filters())
    return filters


def _as_query(filters: Filters) -> dict[str, list[str]]:
    return {name: [value for key, value in filters.pairs if key == name] for name, _ in filters.pairs}


def open_roster(filters: Filters) -> None:
    st.session_state["filters"] = filters
    st.switch_page("roster.py", query_params=_as_query(filters))


def open_outlet(domain: str) -> None:
    """With the filters, as Streamlit puts the new query on the old page's address too, and Back leads there."""
    st.switch_page("evidence.py", query_params={"outlet": [domain]} | _as_query(kept()))


def _in_url() -> list[tuple[str, str]]:
    return [(name, value) for name in NAMES for value in st.query_params.get_all(name)]


def _changed(name: str) -> None:
    value = st.session_state[f"filter_{name}"]
    change: dict[str, Any] = {name: value.strip() if name == "q" else tuple(value)}
    st.session_state["filters"] = replace(kept(), **change)
    st.session_state["filter_touched"] = True


def _follow_url(view: View, arrived: bool) -> None:
    """A link or the Back button sets the filters. Arriving from another page with none in the URL keeps them."""
    state, pairs = st.session_state, _in_url()
    if not state.pop("filter_touched", False) and (pairs or not arrived) and pairs != kept().pairs:
        valid = []
        for pair in pairs:
            try:
                valid += Filters.parse([pair], view.owners).pairs
            except InputError as error:
                frame.show_part("problem", f"A filter in the address was ignored: {error}")
        state["filters"] = Filters.parse(valid, view.owners)


def _write_url(filters: Filters) -> None:
    if _in_url() != filters.pairs:
        others = {name: st.query_params.get_all(name) for name in st.query_params if name not in NAMES}
        st.query_params.from_dict(others | _as_query(filters))


def keep_in_url(name: str, value: str | None) -> None:
    """For a page's own choices, so that a reader can link to them."""
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def _widget(name: str, options: list[str], filters: Filters, arrived: bool) -> None:
    def label(value: str) -> str:
        return "Unknown" if value == UNKNOWN else _LABELS.get(name, {}).get(value) or printable(value)

    key, chosen = f"filter_{name}", getattr(filters, name)
    value = chosen if name == "q" else list(chosen)
    if arrived or st.session_state.get(key) != value:  # not always: the browser redraws every widget that is set
        st.session_state[key] = value
    if name == "q":
        hint = "Name, domain, city or owner"
        st.text_input("Search", key=key, on_change=_changed, args=(name,), placeholder=hint, max_chars=200)
    elif name == "blackout":
        st.segmented_control(
            "Blackout",
            options,
            selection_mode="multi",
            format_func=label,
            key=key,
            on_change=_changed,
            args=(name,),
            help=_BLACKOUT_HELP,
        )
    else:
        options = list(dict.fromkeys([*options, *chosen]))  # an owner may have left the roster since it was chosen
        st.multiselect(
            _TITLES[name],
            options,
            format_func=label,
            key=key,
            on_change=_changed,
            args=(name,),
            placeholder="Any",
        )


def filter_bar(view: View, names: Collection[str] = NAMES) -> Filters:
    """Shows and returns the filters in `names`. The others wait for a page that uses them."""
    with st.container():
        arrived = st.session_state.pop("arrived", False)
        _follow_url(view, arrived)
        filters, options = kept(), choices(view.owners)
        _write_url(filters)
        shown = [name for name in ("blackout", "q", *_TITLES) if name in names]
        for row in (shown[:2], shown[2:]) if len(shown) > _MOST_IN_A_ROW else (shown,):
            with st.container(horizontal=True):
                for name in row:
                    _widget(name, options.get(name, []), filters, arrived)
        applied = Filters(**{name: getattr(filters, name) for name in names})
        if applied != filters:
            st.caption(
                "Your other filters are kept for the roster. They would distort this page’s totals, so it ignores them."
            )
    return applied
