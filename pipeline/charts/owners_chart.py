"""A bar for each of the chains with the most outlets in blackout."""

from typing import Any

import altair as alt

from pipeline.charts.rows import frame_of
from pipeline.figures.counts import Counts
from pipeline.wording import labels

MOST_BARS = 15
_PARTS = {"In blackout": labels.BLACKOUT_COLOUR, "No blackout": "#C9C2B2", "Not read": "#8C8C8C"}


def bars(ranked: dict[str, Counts]) -> Any:
    rows = [
        {"Owner": owner, "Verdict": part, "Outlets": count, "rank": rank, "order": order}
        for rank, (owner, counts) in enumerate(list(ranked.items())[:MOST_BARS])
        for order, (part, count) in enumerate(
            zip(_PARTS, (counts.blackout, counts.read - counts.blackout, counts.unknown), strict=True)
        )
    ]
    # Above each bar and not beside it, where a phone has no room.
    names = alt.Axis(labelLimit=340, labelAlign="left", labelPadding=0, labelOffset=-18, labelFontSize=13, maxExtent=0)
    colours = alt.Scale(domain=list(_PARTS), range=list(_PARTS.values()))
    return alt.Chart(frame_of(rows), mark=alt.MarkDef("bar", height=16), height=alt.Step(46)).encode(
        x=alt.X("Outlets:Q", title="Outlets tracked", axis=alt.Axis(tickMinStep=1, tickCount=6, format=",d")),
        y=alt.Y("Owner:N", title=None, sort=alt.EncodingSortField("rank", op="min"), axis=names),
        color=alt.Color("Verdict:N", scale=colours, legend=alt.Legend(title=None, orient="top")),
        order="order:Q",
        tooltip=["Owner", "Verdict", "Outlets"],
    )
