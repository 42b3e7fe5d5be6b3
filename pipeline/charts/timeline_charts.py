"""The timeline's charts."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import Any
from zlib import crc32

import altair as alt
import pandas as pd

from pipeline.charts.rows import frame_of
from pipeline.figures.starts import Start
from pipeline.model.tables import Outlet
from pipeline.model.terms import StartMethod
from pipeline.wording import formats, labels

BRUSH = "period"
_METHODS = list(labels.METHODS.values())
_COLOURS = alt.Scale(domain=_METHODS, range=[labels.BLACKOUT_COLOUR, "#E6AB02", "#A08F78"])
_SHAPES = alt.Scale(domain=_METHODS, range=["square", "diamond", "triangle-left"])
_LEGEND = alt.Legend(title=None, orient="top", labelLimit=200, direction="vertical")
_MOST_GROUPS = 14
_ROWS_HEIGHT = 760  # pixels that the outlets' rows share
_HEADING = 26
_LEGIBLE = 13  # the thinnest row that has room for a name


def _time_axis(field: str, first: datetime, last: datetime, orient: Any = "bottom") -> alt.X:
    margin = max((last - first) / 50, timedelta(days=5))
    ends = (first - margin, last + margin)
    domain = [alt.DateTime(year=end.year, month=end.month, date=end.day, utc=True) for end in ends]
    ticks = "%b %Y" if last - first > timedelta(days=240) else "%b %-d, %Y"
    axis = alt.Axis(format=ticks, tickCount=8, labelOverlap=True, labelSeparation=8, grid=True, orient=orient)
    return alt.X(f"{field}:T", title=None, scale=alt.Scale(type="utc", domain=domain), axis=axis)


def _brush() -> alt.Parameter:
    return alt.selection_interval(name=BRUSH, encodings=["x"], translate=False, zoom=False)


def _running_totals(starts: list[Start], now: datetime) -> pd.DataFrame:
    days = defaultdict(list)
    for start in starts:
        days[start.date.replace(hour=0, minute=0, second=0, microsecond=0)].append(start.method)
    totals: Counter[str] = Counter()
    rows = []
    for day in sorted({*days, now}):
        totals.update(days[day])
        facts = {"date": day, "Day": formats.day(day), "In all": totals.total(), "last": day == now}
        rows += [
            facts | {"Dated": label, "Outlets": totals[method], "order": order}
            for order, (method, label) in enumerate(labels.METHODS.items())
        ]
    return pd.DataFrame(rows)


def cumulative(starts: list[Start], now: datetime) -> Any:
    totals = alt.Chart(_running_totals(starts, now)).encode(
        x=_time_axis("date", min(start.date for start in starts), now),
        y=alt.Y("Outlets:Q", title=None, axis=alt.Axis(tickMinStep=1, format=",d")),
        color=alt.Color("Dated:N", scale=_COLOURS, legend=_LEGEND),
        order="order:Q",
        tooltip=["Day", "Dated", "Outlets", "In all"],
    )
    area = totals.mark_area(interpolate="step-after", opacity=0.85).add_params(_brush())
    today = totals.transform_filter(alt.datum.last).mark_bar(size=5)  # as an area, a step of today has no width
    return alt.layer(area, today).properties(height=360)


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


def _bar(start: Start, y: float) -> dict[str, Any]:
    outlet = start.outlet
    return {
        "y": y,
        "date": start.date,
        "after": start.after or start.by,
        "by": start.by,
        "Outlet": outlet.name,
        "Owner": labels.owner_label(outlet) or "Unknown",
        "Began": formats.span(start.after, start.by),
        "Dated": labels.METHODS[start.method],
        "Last snapshot": formats.day(outlet.last_snapshot_at) if outlet.last_snapshot_at else "None known",
    }


def bars(starts: list[Start], now: datetime) -> Any:
    """A row for each outlet. Rows thin out as they grow in number, so that a chain's decision reads as one block."""
    step = min(_ROWS_HEIGHT / len(starts), 18)
    rows, headings, y = [], [], 0.0
    for label, group in _by_owner(starts).items():
        headings.append({"y": y, "label": label})
        rows += [_bar(start, y + _HEADING + (at + 0.5) * step) for at, start in enumerate(group)]
        y += _HEADING + len(group) * step + 8

    first = min(
        start.after if start.after and start.method == StartMethod.BRACKETED else start.date for start in starts
    )
    if step >= _LEGIBLE:
        first -= (now - first) / 4  # room for the names
    down = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[y, 0], nice=False))
    colour = alt.Color("Dated:N", scale=_COLOURS, legend=_LEGEND)
    outlets = alt.Chart(frame_of(rows)).encode(y=down, tooltip=["Outlet", "Owner", "Began", "Dated", "Last snapshot"])
    proven = alt.datum.Dated == labels.METHODS[StartMethod.BRACKETED]
    spans = outlets.mark_rule(clip=True, strokeWidth=max(step * 0.6, min(step, 1.6))).encode(
        x=_time_axis("after", first, now, "top"),
        x2="by:T",
        color=colour,
        opacity=alt.when(proven).then(alt.value(0.9)).otherwise(alt.value(0.22)),
    )
    marks = outlets.mark_point(filled=True, opacity=1).encode(
        x=_time_axis("date", first, now, "top"),
        color=colour,
        shape=alt.Shape("Dated:N", scale=_SHAPES, legend=_LEGEND),
        size=alt.when(proven).then(alt.value(max(step * 0.7, 2.5) ** 2)).otherwise(alt.value(max(step * 7, 40))),
    )
    owners = alt.Chart(frame_of(headings)).encode(y=down)
    names = owners.mark_text(align="left", baseline="top", dy=6, fontSize=13, fontWeight=600, color="currentColor")
    lines = owners.mark_rule(color="#8888")
    layers = [lines, spans, marks.add_params(_brush()), names.encode(x=alt.value(0), text="label:N")]
    if step >= _LEGIBLE:
        captions = outlets.mark_text(align="left", fontSize=12, color="currentColor", opacity=0.75, limit=200)
        layers.append(captions.encode(x=alt.value(8), text="Outlet:N"))
    return alt.layer(*layers).properties(height=round(y) + 175)


def last_snapshots(outlets: list[Outlet], now: datetime) -> Any:
    """A dot for each outlet, spread out at random but always in the same way."""
    stances = {True: "In blackout", False: "No blackout", None: "Unknown"}
    dated = [(outlet, outlet.last_snapshot_at) for outlet in outlets if outlet.last_snapshot_at]
    rows = [
        {
            "date": moment,
            "Outlet": outlet.name,
            "Last snapshot": formats.day(moment),
            "Verdict": labels.status_label(outlet),
            "status": labels.STATUSES[outlet.robots_status],
            "stance": stances[outlet.blackout],
            "spread": crc32(outlet.domain.encode()) % 1000,
        }
        for outlet, moment in dated
    ]
    colours = alt.Scale(domain=list(labels.STATUSES.values()), range=list(labels.COLOURS.values()))
    return (
        alt.Chart(frame_of(rows), height=320)
        .mark_circle(size=38, opacity=0.75)
        .encode(
            x=_time_axis("date", min(moment for _, moment in dated), now),
            y=alt.Y("stance:N", title=None, sort=list(stances.values()), scale=alt.Scale(paddingInner=0.3)),
            yOffset="spread:Q",
            color=alt.Color("status:N", scale=colours, legend=alt.Legend(title=None, orient="top", columns=3)),
            tooltip=["Outlet", "Verdict", "Last snapshot"],
        )
    )
