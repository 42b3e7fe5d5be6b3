"""A bar for each of the chains with the most outlets in blackout."""

import altair as alt

from pipeline.charts.chart import Drawing, Options, chart_of, colours, shortened
from pipeline.figures.filters import Filters
from pipeline.figures.groups import groups_by
from pipeline.figures.indexed import IndexedTables
from pipeline.wording import formats, headlines, labels

_MOST_BARS = 15
_PARTS = {
    "Shuts out archive.org_bot": labels.BLACKOUT_COLOUR,
    "Only its old name": labels.OLD_NAME_COLOUR,
    "No blackout": "#C9C2B2",
    "Unknown": "#757575",
}
# Above each bar and not beside it, where a phone has no room.
_NAMES = alt.Axis(
    labelAlign="left",
    labelFontSize=13,
    labelExpr=shortened("datum.label"),
    labelLimit=0,
    labelOffset=-18,
    labelPadding=0,
    maxExtent=0,
    ticks=False,
    domain=False,
)


def bars(tables: IndexedTables, filters: Filters, _options: Options) -> Drawing | None:
    chains = groups_by(tables, filters, "owner")
    drawn = {labels.chain_label(chain.key, chain.outlets): chain for chain in chains[:_MOST_BARS]}
    if not any(chain.counts.read for chain in drawn.values()):
        return None
    marks = []
    for rank, (owner, chain) in enumerate(drawn.items()):
        counts, link = chain.counts, f"./{filters.replace('owner', chain.key).query}"
        sizes = (counts.crawler, counts.blackout - counts.crawler, counts.read - counts.blackout, counts.unknown)
        marks += [
            {"Owner": owner, "Verdict": part, "Outlets": size, "rank": rank, "order": order, "link": link}
            for order, (part, size) in enumerate(zip(_PARTS, sizes, strict=True))
        ]
    chart = chart_of(marks).encode(
        x=alt.X("Outlets:Q", title="Outlets tracked", axis=alt.Axis(tickMinStep=1, tickCount=6, format=",d")),
        y=alt.Y("Owner:N", title=None, sort=alt.EncodingSortField("rank", op="min"), axis=_NAMES),
        color=colours("Verdict", _PARTS, columns=2),
        order="order:Q",
        tooltip=["Owner:N", "Verdict:N", "Outlets:Q"],
    )
    leaders = "; ".join(f"{owner}, {headlines.of_tracked(chain.counts)}" for owner, chain in list(drawn.items())[:3])
    smaller = f"Only the first {_MOST_BARS} of {formats.count(len(chains), 'owner')} are drawn."
    return Drawing(
        chart=chart.mark_bar(height=16, cursor="pointer").properties(height=46 * len(drawn)),
        alt=f"Bar chart of outlets in blackout by owner. Those with the most: {leaders}.",
        note=headlines.joined(
            headlines.in_full(tables.counts(filters)),
            headlines.left_out(tables, filters, "owner"),
            smaller if len(chains) > _MOST_BARS else None,
        ),
        rows=[{"Owner": owner, **headlines.figures(chain.counts)} for owner, chain in drawn.items()],
    )
