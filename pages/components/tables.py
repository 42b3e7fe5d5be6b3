"""Tables whose rows lead somewhere, and the downloads that go with them."""

from functools import partial
from typing import Any

import pyarrow as pa
import streamlit as st

from pages.components.filter_bar import open_outlet
from pipeline.charts.rows import frame_of
from pipeline.figures.counts import Counts
from pipeline.figures.groups import share
from pipeline.figures.starts import starts_of
from pipeline.model.tables import Outlet
from pipeline.model.terms import Format, StartMethod, Status
from pipeline.web import exports
from pipeline.web.view import View
from pipeline.wording import formats, headlines, labels

_ROW_HEIGHT = 35
_BEGAN = {StartMethod.BRACKETED: "By", StartMethod.LAST_SNAPSHOT: "Estimated", StartMethod.FIRST_SEEN: "On or before"}
_STATUSES = {label: labels.COLOURS[status] for status, label in labels.STATUSES.items()} | dict.fromkeys(
    ("Partial: stories", "Partial: some paths", "Partial: Archive not named"), labels.COLOURS[Status.PARTIAL]
)
STATUS = st.column_config.MultiselectColumn(options=list(_STATUSES), color=list(_STATUSES.values()), width=185)
# Fixed, as a table keeps the widths of the first rows it had, and a clipped qualifier makes a guess look like a fact.
_WIDTHS = {"Outlet": 195, "Blackout": 185, "Began": 96, "State": 52, "Owner": 260, "Domain": 220}
_OUTLET_COLUMNS = (
    {name: st.column_config.TextColumn(width=width) for name, width in _WIDTHS.items()}
    | dict.fromkeys(("Date", "Last snapshot", "Checked"), st.column_config.DateColumn(format="MMM D, YYYY", width=104))
    | {"Status": STATUS}
)
COUNT_COLUMNS = {"Share of those read": st.column_config.NumberColumn(format="percent", step=0.01)}


def count_cells(counts: Counts) -> dict[str, Any]:
    """Blank, and not zero, where nothing was read."""
    return {
        "In blackout": counts.blackout if counts.read else None,
        "Of those tracked": headlines.of_tracked(counts),
        "Share of those read": share(counts),
        "Shut out archive.org_bot": counts.crawler if counts.read else None,
    }


def plain_table(rows: Any, most_rows: int = 12, columns: dict[str, Any] | None = None, key: str | None = None) -> None:
    height = _ROW_HEIGHT * (min(len(rows), most_rows) + 1) + 3
    st.dataframe(rows, height=height, hide_index=True, column_config=columns, placeholder="", lazy=True, key=key)


def button_table(rows: Any, key: str, most_rows: int = 12, columns: dict[str, Any] | None = None) -> int | None:
    """The first column is a button. Returns the position of the row that was just clicked.

    A selection would keep its position after filtering, and so lead to the wrong row.
    """
    first = rows.column_names[0] if isinstance(rows, pa.Table) else rows.columns[0]
    button = st.column_config.ButtonColumn("", key=f"{key}_click", pinned=True, width=84)
    plain_table(rows, most_rows, {first: button} | (columns or {}), key)
    click = st.session_state.get(f"{key}_click")
    return click["row"] if click and click["row"] < len(rows) else None


def _blackout(outlet: Outlet) -> str:
    if not outlet.blackout:
        return "Unknown" if outlet.blackout is None else "No"
    agents = "both agents" if len(outlet.blackout_agents) > 1 else f"{outlet.blackout_agents[0]} only"
    return f"Yes, carried over, {agents}" if outlet.carried_over else f"Yes, {agents}"


def _row(outlet: Outlet, crawler_only: bool) -> dict[str, Any]:
    start = next(iter(starts_of([outlet], crawler_only)), None)
    return {
        "Evidence": "Evidence",
        "Outlet": outlet.name,
        "Blackout": _blackout(outlet),
        "Status": labels.status_label(outlet),
        "Began": start and _BEGAN[start.method],
        "Date": start and start.date.date(),
        "State": outlet.state,
        "Owner": labels.owner_label(outlet),
        "Domain": outlet.domain,
        "Last snapshot": outlet.last_snapshot_at and outlet.last_snapshot_at.date(),
        "Checked": outlet.checked_at and outlet.checked_at.date(),
    }


def _all_rows(view: View, crawler_only: bool) -> tuple[pa.Table, list[int]]:
    """Every outlet's row, and its rank: blackouts first, then the other verdicts, each by name."""
    keys = [((True, False, None).index(outlet.blackout), outlet.name.casefold()) for outlet in view.outlets]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    rows = frame_of([_row(outlet, crawler_only) for outlet in view.outlets])
    return pa.Table.from_pandas(rows), sorted(range(len(order)), key=order.__getitem__)


def _file(view: View, positions: list[int], form: Format) -> bytes:
    rows = [view.outlets[position] for position in positions]
    return exports.outlets_file(view, rows, form)


def outlet_table(view: View, positions: list[int], most_rows: int = 15, crawler_only: bool = False) -> None:
    """The outlets at `positions`, and downloads of exactly those."""
    if not positions:
        st.info("No outlet matches." if view.outlets else "The roster is empty.")
        return
    rows, ranks = view.remember(("rows", crawler_only), partial(_all_rows, view, crawler_only))
    shown = sorted(positions, key=ranks.__getitem__)
    if (clicked := button_table(rows.take(shown), "outlets", most_rows, _OUTLET_COLUMNS)) is not None:
        open_outlet(view.outlets[shown[clicked]].domain)
    with st.container(horizontal=True, vertical_alignment="center"):
        for form, media_type in exports.MEDIA_TYPES.items():
            name = f"{'fictional-' if view.fictional else ''}outlets-{view.tables.generated_at:%Y-%m-%d}.{form}"
            content = partial(_file, view, shown, form)
            st.download_button(f"Download {form.upper()}", content, name, media_type, key=form, on_click="ignore")
        st.caption(
            f"{len(shown):,} of {formats.count(len(view.outlets), 'outlet')}. A download holds exactly these rows."
        )
