"""A bar for each month. Every bar holds the same outlets, so one that comes into view never makes a bar grow."""

from datetime import date, timedelta
from typing import Any

import altair as alt

from pipeline.charts.chart import Drawing, Options, Rows, chart_of, colours, shortened
from pipeline.charts.starts_charts import BY, BY_CRAWLER, time_axis
from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.figures.months import Tally, by_owner, grid_of, series_among, tallies
from pipeline.model.agents import CRAWLER
from pipeline.wording import formats, headlines, labels, months

SPLIT, BY_OWNER = "split", "owner"
OPTIONS = {
    BY: {"either": "counting either Archive agent", BY_CRAWLER: f"counting {CRAWLER} alone"},
    SPLIT: {"none": "all owners together", BY_OWNER: "by owner"},
}
_FAINT = "#C9C2B233"  # nearly the page's own colour, light or dark
_BAND, _HEADING = 46, 26  # pixels, for each owner


def _parts(tally: Tally, crawler_only: bool) -> dict[str, tuple[int, str]]:
    """From the bottom up, each with its colour. Unknown lies on the blackouts, to show how high they could reach."""
    parts = {f"Shuts out {CRAWLER}": (tally.crawler, labels.BLACKOUT_COLOUR)}
    if not crawler_only:
        parts["Only its old name"] = (tally.blackout - tally.crawler, labels.OLD_NAME_COLOUR)
    rest = "Does not" if crawler_only else "No blackout"
    return parts | {"Unknown": (tally.unknown, "#9A9A9A"), rest: (tally.known - tally.shut(crawler_only), _FAINT)}


def _first_day(tally: Tally) -> date:
    return date.fromisoformat(f"{tally.month}-01")


def _marks(counted: list[Tally], crawler_only: bool, floor: float = 0, scale: float = 1) -> Rows:
    marks = []
    for tally in counted:
        start, low = _first_day(tally), 0
        end = (start + timedelta(days=31)).replace(day=1) - timedelta(days=3)  # a gap between bars
        facts = {"start": start.isoformat(), "end": end.isoformat(), "Month": formats.month(tally.month)}
        for part, (size, _) in _parts(tally, crawler_only).items():
            place = {"low": round(floor + low * scale, 2), "high": round(floor + (low + size) * scale, 2)}
            marks += [facts | place | {"Part": part, "Outlets": size, "Known": tally.known}] if size else []
            low += size
    return marks


def _bars(marks: Rows, counted: list[Tally], crawler_only: bool, y: alt.Y) -> Any:
    legend = {part: colour for part, (_, colour) in _parts(counted[0], crawler_only).items()}
    return (
        chart_of(marks)
        .mark_rect()
        .encode(
            x=time_axis("start", _first_day(counted[0]), _first_day(counted[-1]) + timedelta(days=20)),
            x2="end:T",
            y=y,
            y2="high:Q",
            color=colours("Part", legend, columns=2),
            tooltip=["Month:N", alt.Tooltip("Part:N", title="Verdict"), "Outlets:Q", "Known:Q"],
        )
    )


def _together(counted: list[Tally], crawler_only: bool) -> Any:
    scale = alt.Scale(domain=[0, counted[0].outlets], nice=False)
    y = alt.Y("low:Q", title=None, scale=scale, axis=alt.Axis(tickMinStep=1, tickCount=6, format=",d"))
    return _bars(_marks(counted, crawler_only), counted, crawler_only, y).properties(height=300)


def _owners(tables: IndexedTables, filters: Filters) -> dict[str, list[Tally]]:
    found = by_owner(tables, filters)
    chains = {
        labels.chain_label(owner, [tables.outlets[at] for at in positions]): positions
        for owner, positions in found.chains.items()
    }
    groups = chains | {"Other owners": found.other_chains, "Owner unknown": found.unknown}
    return {label: tallies(grid_of(tables), positions) for label, positions in groups.items() if len(positions)}


def _apart(owners: dict[str, list[Tally]], crawler_only: bool) -> Any:
    """A band for each owner, all of one height. Layers, since facets cannot take their width from the page."""
    height, marks, headings = len(owners) * (_BAND + _HEADING), [], []
    for number, (label, counted) in enumerate(owners.items(), 1):
        floor, size = height - number * (_BAND + _HEADING), counted[0].outlets
        marks += _marks(counted, crawler_only, floor, _BAND / size)
        headings.append({"low": floor + _BAND, "label": f"{label}: {formats.count(size, 'outlet')}"})
    y = alt.Y("low:Q", axis=None, scale=alt.Scale(domain=[0, height], nice=False))
    labelled = chart_of(headings).transform_calculate(label=shortened("datum.label"))
    names = labelled.mark_text(align="left", baseline="bottom", dy=-3, fontSize=13, fontWeight=600)
    bars = _bars(marks, next(iter(owners.values())), crawler_only, y)
    return alt.layer(bars, names.encode(x=alt.value(0), y=y, text="label:N")).properties(height=height)


def by_month(tables: IndexedTables, filters: Filters, options: Options) -> Drawing | None:
    crawler_only = options.get(BY) == BY_CRAWLER
    series = series_among(tables, filters, crawler_only)
    if series.latest is None:
        return None

    def row(tally: Tally) -> dict[str, Any]:
        return {"Month": tally.month, **months.figures(tally, crawler_only)}

    if options.get(SPLIT) == BY_OWNER:
        owners = _owners(tables, filters)
        chart, kind = _apart(owners, crawler_only), "Bar charts by month, one for each owner."
        rows = [{"Owner": owner, **row(tally)} for owner, counted in owners.items() for tally in counted]
    else:
        chart, kind = _together(series.months, crawler_only), "Bar chart by month."
        rows = [row(tally) | months.reasons(tally, series.steps.get(tally.month)) for tally in series.months]
    today = months.today(tables.counts(filters), crawler_only)
    told = headlines.joined(months.headline(series.latest, crawler_only), today)
    note = headlines.joined(told, months.whom_it_counts(series, series.latest), months.chosen_by_verdict(filters))
    return Drawing(chart=chart, alt=f"{kind} {told}", note=note, rows=rows)
