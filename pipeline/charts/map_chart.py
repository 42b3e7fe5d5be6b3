"""The map of states, drawn from bundled outlines."""

import json
from functools import cache
from itertools import pairwise
from typing import Any

import altair as alt

from pipeline import BUNDLED
from pipeline.figures.counts import Counts
from pipeline.figures.groups import share
from pipeline.model import states
from pipeline.wording.headlines import of_tracked

PICK = "picked"
_NOTHING_READ = "#9A9A9A"
# The least number in blackout that gets each colour.
_STEPS = {0: "#FBFAFD", 1: "#E3D9F4", 2: "#C9B6EA", 5: "#AB90DC", 10: "#8B6BC7", 20: "#6944AD", 50: "#472783"}


@cache
def _outlines() -> Any:
    return json.loads((BUNDLED / "states.topo.json").read_bytes())


def _colour(counts: Counts) -> str:
    return _STEPS[max(least for least in _STEPS if least <= counts.blackout)] if counts.read else _NOTHING_READ


def legend(group_counts: dict[str, Counts]) -> dict[str, str]:
    most = max(counts.blackout for counts in group_counts.values())
    labels = [f"{least}–{above - 1}" if above - least > 1 else str(least) for least, above in pairwise(_STEPS)]
    steps = zip([*labels, f"{max(_STEPS)} or more"], _STEPS.items(), strict=True)
    return {label: colour for label, (least, colour) in steps if least <= most} | {"Nothing read": _NOTHING_READ}


def _properties(code: str, counts: Counts) -> dict[str, Any]:
    part = share(counts)
    return {
        "code": code,
        "name": states.NAMES[code],
        "colour": _colour(counts),
        "count": of_tracked(counts),
        "share": "Too few read to give one" if part is None else f"{part:.0%} of those read",
    }


def state_map(group_counts: dict[str, Counts]) -> Any:
    """`group_counts` has every state. The figures go into the outlines, as the chart's one source of data."""
    codes = {fips: code for code, fips in states.FIPS.items()}
    shapes = [
        shape | {"properties": _properties(codes[shape["id"]], group_counts[codes[shape["id"]]])}
        for shape in _outlines()["objects"]["states"]["geometries"]
    ]
    topology = _outlines() | {"objects": {"states": {"type": "GeometryCollection", "geometries": shapes}}}
    return (
        alt.Chart(alt.InlineData(values=topology, format=alt.TopoDataFormat(type="topojson", feature="states")))
        .transform_calculate(**{name: f"datum.properties.{name}" for name in shapes[0]["properties"]})
        .mark_geoshape(stroke="#6F6B64", strokeWidth=0.6, cursor="pointer")
        .encode(
            color=alt.Color("colour:N", scale=None),
            tooltip=[
                alt.Tooltip("name:N", title="State"),
                alt.Tooltip("count:N", title="In blackout"),
                alt.Tooltip("share:N", title="Share"),
            ],
        )
        .add_params(alt.selection_point(name=PICK, fields=["code"]))
        .project("albersUsa")
        .properties(height=460)
    )
