"""What a chart is, and the pieces that all charts share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import altair as alt

from pipeline.figures.filters import Filters
from pipeline.figures.indexed import IndexedTables
from pipeline.model.errors import InputError
from pipeline.model.text import printable

Options = Mapping[str, str]  # a chart's own choices, by their keys in a URL. One that is left out has its default.
Rows = list[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """A chart of some outlets."""

    chart: Any  # Altair, with inline data and no width. Text has no colour of its own, so it suits any background.
    alt: str  # what it shows, with its figures, for a reader who cannot see it
    note: str  # its total, and what it leaves out
    rows: Rows  # its data, for download


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str
    caveat: str
    draw: Callable[[IndexedTables, Filters, Options], Drawing | None]  # None with nothing to draw
    options: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # each key's values, with their words
    per_outlet: bool = False  # it has a mark for each outlet, so it grows with the roster

    def read_options(self, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        """The chart's own choices among a query's pairs."""
        chosen = {key: value for key, value in pairs if key in self.options}
        for key, value in chosen.items():
            if value not in self.options[key]:
                raise InputError(f"{key} cannot be {value[:80]!r}. Valid values: {', '.join(self.options[key])}")
        return chosen

    def words(self, options: Options) -> str:
        return "; ".join(self.options[key][value] for key, value in options.items())


def chart_of(rows: Rows) -> alt.Chart:
    """Values must be JSON's own, so dates are ISO text. On a page, a click on a mark follows its row's `link`."""
    shown = [{name: printable(v) if isinstance(v, str) else v for name, v in row.items()} for row in rows]
    return alt.Chart(alt.InlineData(values=shown))


def shortened(text: str) -> str:
    """A Vega expression that cuts a long owner's label in its middle, to spare "(model-labelled)" and its count."""
    return f"length({text}) > 55 ? slice({text}, 0, 18) + '…' + slice({text}, -36) : {text}"


def legend(**more: Any) -> alt.Legend:
    return alt.Legend(title=None, orient="top", labelLimit=260, labelFontSize=12, **more)


def colours(field: str, by_label: Mapping[str, str], **more: Any) -> alt.Color:
    scale = alt.Scale(domain=list(by_label), range=list(by_label.values()))
    return alt.Color(f"{field}:N", scale=scale, legend=legend(**more))
