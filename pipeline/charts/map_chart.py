"""The map of states, drawn from bundled outlines."""

import json
from functools import cache
from itertools import pairwise
from typing import Any

import altair as alt

from pipeline import BUNDLED
from pipeline.charts.chart import Drawing, Options, colours
from pipeline.figures.counts import Counts
from pipeline.figures.filters import Filters
from pipeline.figures.groups import groups_by, share
from pipeline.figures.indexed import IndexedTables
from pipeline.model import states
from pipeline.wording import headlines

_NOTHING_READ = "Nothing read"
# The least number in blackout that gets each colour.
_STEPS = {0: "#FBFAFD", 1: "#E3D9F4", 2: "#C9B6EA", 5: "#AB90DC", 10: "#8B6BC7", 20: "#6944AD", 50: "#472783"}
_SWATCH = {"symbolType": "square", "symbolSize": 200, "symbolStrokeWidth": 0.6}
_STEP_LABELS = {
    least: f"{least}–{above - 1}" if above - least > 1 else str(least) for least, above in pairwise(_STEPS)
} | {max(_STEPS): f"{max(_STEPS)} or more"}


@cache
def _outlines() -> Any:
    return json.loads((BUNDLED / "states.topo.json").read_bytes())


def _properties(code: str, counts: Counts, filters: Filters) -> dict[str, Any]:
    part, step = share(counts), max(least for least in _STEPS if least <= counts.blackout)
    return {
        "name": states.NAMES[code],
        "step": _STEP_LABELS[step] if counts.read else _NOTHING_READ,
        "count": headlines.of_tracked(counts),
        "share": "Too few read to give one" if part is None else f"{part:.0%} of those read",
        "link": f"./{filters.replace('state', code).query}",
    }


def _chart(by_state: dict[str, Counts], filters: Filters) -> Any:
    """The figures go into the outlines, as the chart's one source of data."""
    codes, nothing = {fips: code for code, fips in states.FIPS.items()}, Counts.of([])
    shapes = [
        shape | {"properties": _properties(codes[shape["id"]], by_state.get(codes[shape["id"]], nothing), filters)}
        for shape in _outlines()["objects"]["states"]["geometries"]
    ]
    topology = _outlines() | {"objects": {"states": {"type": "GeometryCollection", "geometries": shapes}}}
    most = max(counts.blackout for counts in by_state.values())
    steps = {_STEP_LABELS[least]: colour for least, colour in _STEPS.items() if least <= most}
    tooltips = {"name": "State", "count": "In blackout", "share": "Share"}
    return (
        alt.Chart(alt.InlineData(values=topology, format=alt.TopoDataFormat(type="topojson", feature="states")))
        .transform_calculate(**{name: f"datum.properties.{name}" for name in shapes[0]["properties"]})
        .mark_geoshape(stroke="#6F6B64", strokeWidth=0.6, cursor="pointer")
        .encode(
            color=colours("step", steps | {_NOTHING_READ: "#9A9A9A"}, columns=4, **_SWATCH),
            tooltip=[alt.Tooltip(f"{name}:N", title=title) for name, title in tooltips.items()],
        )
        .project("albersUsa")
        .properties(height=460)
        .add_params(alt.param(name="height", expr="min(460, width * 0.62)"))  # a phone needs less
    )


def state_map(tables: IndexedTables, filters: Filters, _options: Options) -> Drawing | None:
    by_state = {group.key: group.counts for group in groups_by(tables, filters, "state")}
    if not any(counts.read for counts in by_state.values()):
        return None
    leaders = (f"{states.NAMES[code]}, {headlines.of_tracked(counts)}" for code, counts in list(by_state.items())[:3])
    return Drawing(
        chart=_chart(by_state, filters),
        alt=f"Map of US states, shaded by their outlets in blackout. Those with the most: {'; '.join(leaders)}.",
        note=headlines.joined(headlines.in_full(tables.counts(filters)), headlines.left_out(tables, filters, "state")),
        rows=[
            {"State": name, **headlines.figures(by_state[code])}
            for code, name in states.NAMES.items()
            if code in by_state
        ],
    )
