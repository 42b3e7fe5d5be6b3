"""Tables as CSV and JSON, in pieces, so that years of observations need little memory."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from pipeline.figures.filters import Filters
from pipeline.model import clock
from pipeline.model.columns import public_columns
from pipeline.model.errors import InputError
from pipeline.model.text import printable
from pipeline.web.view import View
from pipeline.wording import labels

LICENSE = "CC0-1.0"
MEDIA_TYPES = {"csv": "text/csv", "json": "application/json"}
LIST_SEPARATOR = "|"
NOTICE = "notice"  # the demo's extra column and key
_ROWS_AT_ONCE = 2000
# A spreadsheet set to another separator also starts a cell after a semicolon, a tab or a line break.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\n]))(?=[ \"\u00a0\u3000]*[=+\-@＝＋－＠])|^(?=[\t\n])")

Batches = Iterable[Sequence[Any]]


def in_batches(rows: Sequence[Any]) -> Batches:
    return (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))


def rows_of(view: View, name: str, filters: Filters, until: datetime | None = None) -> Batches:
    """A table's rows. The filters choose outlets, and leave in any table the rows about those."""
    if name == "runs" and filters:
        raise InputError("filters choose outlets, and the runs table has none")
    batches = view.observations(until) if name == "observations" else in_batches(getattr(view.tables, name))
    if not filters:
        return batches
    chosen = view.domains(filters)
    return ([row for row in batch if row.domain in chosen] for batch in batches)


def record(row: Any) -> dict[str, Any]:
    """A row's public columns, as JSON values."""
    values = ((column.name, getattr(row, column.name)) for column in public_columns(type(row)))
    return {name: clock.iso(value) if isinstance(value, datetime) else value for name, value in values}


def cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    text = LIST_SEPARATOR.join(map(str, value)) if isinstance(value, list) else str(value)
    return _FORMULA.sub("'", printable(text))


def _csv_text(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def as_csv(kind: type, batches: Batches, notice: dict[str, str]) -> Iterator[bytes]:
    yield _csv_text([[*(column.name for column in public_columns(kind)), *notice]])
    for batch in batches:
        yield _csv_text([*map(cell, record(row).values()), *notice.values()] for row in batch)


def as_json(batches: Batches, generated_at: datetime, notice: dict[str, str]) -> Iterator[bytes]:
    head = {"license": LICENSE, "generated_at": clock.iso(generated_at)} | notice
    yield json.dumps(head).removesuffix("}").encode() + b', "rows": ['
    separator = b"\n"
    for batch in filter(None, batches):
        yield separator + ",\n".join(json.dumps(record(row)) for row in batch).encode()
        separator = b",\n"
    yield b"\n]}\n"


def export(form: str, kind: type, batches: Batches, view: View) -> Iterator[bytes]:
    notice = {NOTICE: labels.FICTIONAL} if view.fictional else {}
    return as_csv(kind, batches, notice) if form == "csv" else as_json(batches, view.tables.generated_at, notice)
