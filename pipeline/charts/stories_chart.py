"""The share of sampled stories saved at the same outlets, at the baseline and in their newest samples."""

from typing import Any

import altair as alt

from pipeline.charts.chart import Drawing, Options, Rows, chart_of
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.losses import Standing, losses_among
from pipeline.wording import formats, labels
from pipeline.wording import losses as words
from pipeline.wording.headlines import joined

_COLOURS = {Standing.SHUT_OUT: labels.BLACKOUT_COLOUR, Standing.CONTROL: "#A08F78"}
_HEADING, _ROW = 34, 46  # pixels


def _chart(marks: Rows, headings: Rows, height: int) -> Any:
    """Words go above the marks and not beside them, where a phone has no room."""
    down = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False))
    axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1], grid=False, labelFlush=True)
    across: dict[str, Any] = {"title": "Sampled stories saved", "scale": alt.Scale(domain=[0, 1]), "axis": axis}
    colour = alt.Color("colour:N", scale=None)
    rows = chart_of(marks).encode(y=down)
    text: dict[str, Any] = {"align": "left", "fontSize": 13}
    at_left: dict[str, Any] = {"x": alt.value(0), "text": "label:N"}
    return alt.layer(
        rows.mark_rule(color="#8886"),
        rows.mark_rule(strokeWidth=7, opacity=0.55).encode(alt.X("low:Q", **across), x2="high:Q", color=colour),
        rows.mark_circle(size=170, opacity=1).encode(alt.X("mean:Q", **across), color=colour, tooltip="told:N"),
        rows.mark_text(dy=-17, **text).encode(**at_left),
        chart_of(headings).mark_text(fontWeight=600, **text).encode(y=down, **at_left),
    ).properties(height=height)


def then_and_now(tables: IndexedTables, filters: Filters, _options: Options) -> Drawing | None:
    losses = losses_among(tables, filters)
    marks, headings, rows, y = [], [], [], 0
    for standing, pairs in losses.then_and_now.items():
        group = words.STANDINGS[standing]
        headings.append({"y": y + 18, "label": f"{group}: {formats.count(len(pairs.outlets), 'outlet')}"})
        y += _HEADING
        for pool in (pairs.then, pairs.now):
            if not (share := pool.share):
                return None
            months, y = words.months(pool), y + _ROW
            label, told = f"{months}: {share.mean:.0%}", f"{share.mean:.0%} (95% interval: {words.interval(share)})"
            marks.append(vars(share) | {"y": y - 14, "colour": _COLOURS[standing], "label": label, "told": told})
            rows.append(
                {
                    "Group": group,
                    "Samples from": months,
                    "Outlets": pool.outlets,
                    "Mean share saved": round(share.mean, 4),
                    "95% interval from": round(share.low, 4),
                    "95% interval to": round(share.high, 4),
                    "Stories checked": pool.checked,
                    "Stories saved": pool.saved,
                }
            )
    told = words.then_and_now(losses)
    return Drawing(
        chart=_chart(marks, headings, y + 6),
        alt=f"Dot chart with intervals. {told}",
        note=joined(
            words.caveats(losses, losses.paired),
            words.shut_out_then(losses),
            words.chosen_by_outcome(filters),
        ),
        rows=rows,
    )
