"""When the present blackouts began, and each homepage's last snapshot."""

from collections import Counter
from datetime import date, datetime, timedelta
from typing import Any
from zlib import crc32

import altair as alt

from pipeline.charts.chart import Drawing, Options, Rows, chart_of, colours, legend, shortened
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.starts import Start, Starts, starts_among
from pipeline.model import clock
from pipeline.model.agents import CRAWLER
from pipeline.model.terms import StartMethod
from pipeline.wording import formats, headlines, labels

BY, BY_CRAWLER = "by", "crawler"
OPTIONS = {BY: {"either": "dated by either Archive agent", BY_CRAWLER: f"dated by {CRAWLER} alone"}}
_COLOURS = dict(zip(labels.METHODS.values(), (labels.BLACKOUT_COLOUR, "#E6AB02", "#A08F78"), strict=True))
_SHAPES = alt.Scale(domain=list(_COLOURS), range=["square", "diamond", "triangle-left"])
_MOST_GROUPS = 14
_ROWS_HEIGHT = 760  # pixels that the outlets' rows share
_HEADING = 26
_LEGIBLE = 13  # the thinnest row that has room for a name


def time_axis(field: str, first: date, last: date, orient: Any = "bottom") -> alt.X:
    margin = max((last - first) / 50, timedelta(days=5))
    ends = (first - margin, last + margin)
    domain = [alt.DateTime(year=end.year, month=end.month, date=end.day, utc=True) for end in ends]
    ticks = "%b %Y" if last - first > timedelta(days=240) else "%b %-d, %Y"
    axis = alt.Axis(format=ticks, tickCount=8, labelOverlap=True, labelSeparation=8, grid=True, orient=orient)
    return alt.X(f"{field}:T", title=None, scale=alt.Scale(type="utc", domain=domain), axis=axis)


def _drawing(chart: Any, kind: str, starts: Starts, rows: Rows) -> Drawing:
    note = headlines.joined(headlines.starts(starts), headlines.how_dated(starts), headlines.caveats(starts.counts))
    return Drawing(chart=chart, alt=f"{kind} {headlines.starts(starts)}", note=note, rows=rows)


def running_total(tables: IndexedTables, filters: Filters, options: Options) -> Drawing | None:
    starts = starts_among(tables, filters, options.get(BY) == BY_CRAWLER)
    if not starts.each:
        return None
    totals: Counter[StartMethod] = Counter()
    marks, rows = [], []
    for month, methods in starts.by_month.items():
        totals.update(methods)
        facts = {"date": month.isoformat(), "Month": f"{month:%b %Y}", "In all": totals.total()}
        marks += [
            facts | {"Dated": label, "Outlets": totals[method], "order": order}
            for order, (method, label) in enumerate(labels.METHODS.items())
        ]
        began = {label: methods[method] for method, label in labels.METHODS.items()}
        rows.append({"Month": f"{month:%Y-%m}", "Starts": methods.total(), **began, "Running total": totals.total()})
    end = (max(*starts.by_month, tables.tables.generated_at.date().replace(day=1)) + timedelta(days=31)).replace(day=1)
    marks += [mark | {"date": end.isoformat()} for mark in marks[-len(labels.METHODS) :]]  # the last step's width
    chart = chart_of(marks).encode(
        x=time_axis("date", min(starts.by_month), end),
        y=alt.Y("Outlets:Q", title=None, axis=alt.Axis(tickMinStep=1, format=",d")),
        color=colours("Dated", _COLOURS, direction="vertical"),
        order="order:Q",
        tooltip=["Month:N", "Dated:N", "Outlets:Q", "In all:Q"],
    )
    area = chart.mark_area(interpolate="step-after", opacity=0.85).properties(height=280)
    return _drawing(area, "Step chart of the running total of blackouts by month.", starts, rows)


def _by_owner(starts: list[Start]) -> dict[str, list[Start]]:
    """The largest chains first, and a group's outlets by date."""
    sizes = Counter(start.outlet.owner for start in starts if start.outlet.owner)
    groups: dict[str, list[Start]] = {owner: [] for owner, _ in sizes.most_common(_MOST_GROUPS)}
    rest: dict[str, list[Start]] = {"Other owners": [], "Owner unknown": []}
    for start in sorted(starts, key=lambda start: (start.method != StartMethod.BRACKETED, start.date)):
        owner = start.outlet.owner
        (groups[owner] if owner in groups else rest["Other owners" if owner else "Owner unknown"]).append(start)
    labelled = {labels.chain_label(owner, [start.outlet for start in group]): group for owner, group in groups.items()}
    return {f"{label}: {len(group):,}": group for label, group in (*labelled.items(), *rest.items()) if group}


def _start_row(start: Start) -> dict[str, Any]:
    return {
        "Outlet": start.outlet.name,
        "Domain": start.outlet.domain,
        "Owner": labels.owner_label(start.outlet) or "Unknown",
        "Began": headlines.began(start),
        "Dated": labels.METHODS[start.method],
    }


def _outlet_layers(marks: Rows, headings: Rows, step: float, height: float, ends: tuple[datetime, datetime]) -> Any:
    down = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False))
    colour = colours("Dated", _COLOURS, direction="vertical")
    outlets = chart_of(marks).encode(y=down, tooltip=["Outlet:N", "Owner:N", "Began:N", "Dated:N"])
    proven = alt.datum.Dated == labels.METHODS[StartMethod.BRACKETED]
    spans = outlets.mark_rule(clip=True, strokeWidth=max(step * 0.6, min(step, 1.6))).encode(
        x=time_axis("after", *ends, "top"),
        x2="by:T",
        color=colour,
        opacity=alt.when(proven).then(alt.value(0.9)).otherwise(alt.value(0.22)),
    )
    points = outlets.mark_point(filled=True, opacity=1).encode(
        x=time_axis("date", *ends, "top"),
        color=colour,
        shape=alt.Shape("Dated:N", scale=_SHAPES, legend=legend(direction="vertical")),
        size=alt.when(proven).then(alt.value(max(step * 0.7, 2.5) ** 2)).otherwise(alt.value(max(step * 7, 40))),
    )
    owners = chart_of(headings).transform_calculate(label=shortened("datum.label")).encode(y=down)
    names = owners.mark_text(align="left", baseline="top", dy=6, fontSize=13, fontWeight=600)
    layers = [owners.mark_rule(color="#8888"), spans, points, names.encode(x=alt.value(0), text="label:N")]
    if step >= _LEGIBLE:
        layers.append(outlets.mark_text(align="left", fontSize=12, limit=200).encode(x=alt.value(8), text="Outlet:N"))
    return alt.layer(*layers).properties(height=round(height))


def each_outlet(tables: IndexedTables, filters: Filters, options: Options) -> Drawing | None:
    """A row for each outlet. Rows thin out as they grow in number, so that a chain's decision reads as one block."""
    starts = starts_among(tables, filters, options.get(BY) == BY_CRAWLER)
    if not starts.each:
        return None
    step, now = min(_ROWS_HEIGHT / len(starts.each), 18), tables.tables.generated_at
    marks, headings, y = [], [], 0.0
    for label, group in _by_owner(starts.each).items():
        headings.append({"y": y, "label": label})
        for at, start in enumerate(group):
            times = {"date": start.date, "after": start.after or start.by, "by": start.by}
            place = {name: clock.iso(time) for name, time in times.items()} | {"y": y + _HEADING + (at + 0.5) * step}
            marks.append(_start_row(start) | place)
        y += _HEADING + len(group) * step + 8

    first = min(s.after if s.after and s.method == StartMethod.BRACKETED else s.date for s in starts.each)
    if step >= _LEGIBLE:
        first -= (now - first) / 4  # room for the names
    chart = _outlet_layers(marks, headings, step, y, (first, now))
    rows = [_start_row(start) for start in starts.each]
    return _drawing(chart, "Chart with a row for each outlet, marking when its blackout began.", starts, rows)


def last_snapshots(tables: IndexedTables, filters: Filters, _options: Options) -> Drawing | None:
    """A dot for each outlet, spread out at random but always in the same way."""
    outlets = tables.select(filters)
    dated = [(outlet, outlet.last_snapshot_at) for outlet in outlets if outlet.last_snapshot_at]
    if not dated:
        return None
    rows = [
        {
            "Outlet": outlet.name,
            "Domain": outlet.domain,
            "Verdict": headlines.VERDICTS[outlet.blackout],
            "Status": labels.STATUSES[outlet.robots_status],
            "Last snapshot": moment.date().isoformat(),
        }
        for outlet, moment in dated
    ]
    marks = [row | {"spread": crc32(row["Domain"].encode()) % 1000, "date": row["Last snapshot"]} for row in rows]
    chart = chart_of(marks).encode(
        x=time_axis("date", min(moment for _, moment in dated), tables.tables.generated_at),
        y=alt.Y("Verdict:N", title=None, sort=list(headlines.VERDICTS.values()), scale=alt.Scale(paddingInner=0.3)),
        yOffset="spread:Q",
        color=colours("Status", {labels.STATUSES[s]: colour for s, colour in labels.COLOURS.items()}, columns=3),
        tooltip=["Outlet:N", "Status:N", "Last snapshot:N"],
    )
    told = headlines.snapshot_as_a_clue(starts_among(tables, filters, crawler_only=False))
    undated = len(outlets) - len(dated)
    left_out = f"Not drawn, as not yet asked about, withheld or never captured: {formats.count(undated, 'outlet')}."
    return Drawing(
        chart=chart.mark_circle(size=38, opacity=0.75).properties(height=280),
        alt=f"Dot chart of the last homepage snapshot of {formats.count(len(dated), 'outlet')}, by verdict. {told}",
        note=headlines.joined(told, left_out if undated else None),
        rows=rows,
    )
