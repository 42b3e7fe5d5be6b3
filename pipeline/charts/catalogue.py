"""The table of charts. The pages, /chart/NAME and releases all read it."""

from pipeline.charts import map_chart, months_chart, owners_chart, starts_charts, stories_chart
from pipeline.charts.chart import Chart
from pipeline.wording import losses

_NO_SAMPLE = "Tracked outlets only, which are no representative sample."

CHARTS = {
    "starts": Chart(
        title="Outlets in blackout today, by when they began",
        caveat="A blackout is drawn in the month by which it had begun, or at its estimate, and may be older. "
        "Those since lifted are not counted.",
        draw=starts_charts.running_total,
        options=starts_charts.OPTIONS,
    ),
    "months": Chart(
        title="Outlets in blackout, month by month",
        caveat="Where the unknown part shrinks, a rise may mean only that we know more outlets. "
        "The last month is not over.",
        draw=months_chart.by_month,
        options=months_chart.OPTIONS,
    ),
    "map": Chart(
        title="Outlets in blackout, by state",
        caveat=f"{_NO_SAMPLE} States cannot be ranked by them.",
        draw=map_chart.state_map,
    ),
    "owners": Chart(
        title="Outlets in blackout, by owner",
        caveat=f"{_NO_SAMPLE} No person has checked the model-labelled owners.",
        draw=owners_chart.bars,
    ),
    "stories": Chart(
        title=f"Stories saved by the Wayback Machine, in {losses.THEN} and since",
        caveat=losses.CHART_CAVEAT,
        draw=stories_chart.then_and_now,
    ),
    "outlet-starts": Chart(
        title="When each present blackout began, by owner",
        caveat="A bar runs from the last copy of robots.txt without the blackout to the first with it. "
        "It is faint where those are over a year apart.",
        draw=starts_charts.each_outlet,
        options=starts_charts.OPTIONS,
        per_outlet=True,
    ),
    "snapshots": Chart(
        title="Each homepage’s last snapshot in the Wayback Machine",
        caveat="A recent snapshot of a homepage does not show that its stories are saved.",
        draw=starts_charts.last_snapshots,
        per_outlet=True,
    ),
}
