"""Tables as CSV and JSON, in pieces, so that years of observations need little memory."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from pipeline import clock
from pipeline.columns import from_arrow, public_columns
from pipeline.publish import words
from pipeline.records import Observation
from pipeline.store import log
from pipeline.store.folder import Store
from pipeline.text import printable

LICENSE = "CC0-1.0"
LIST_SEPARATOR = "|"
NOTICE = "notice"  # the demo's extra column and key
_ROWS_AT_ONCE = 2000
# A spreadsheet set to another separator also starts a cell after a semicolon, a tab or a line break.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\n]))(?=[ \"\u00a0\u3000]*[=+\-@＝＋－＠])|^(?=[\t\n])")

Batches = Iterable[Sequence[Any]]


def in_batches(rows: Sequence[Any]) -> Batches:
    return (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))


def observations(store: Store, until: datetime | None = None) -> Batches:
    return (from_arrow(Observation, table) for table in log.read_tables(store, Observation, until))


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


def as_csv(kind: type, batches: Batches, fictional: bool) -> Iterator[bytes]:
    yield _csv_text([[column.name for column in public_columns(kind)] + [NOTICE] * fictional])
    for batch in batches:
        yield _csv_text([*map(cell, record(row).values()), *[words.FICTIONAL] * fictional] for row in batch)


def as_json(batches: Batches, generated_at: datetime, fictional: bool) -> Iterator[bytes]:
    head = {"license": LICENSE, "generated_at": clock.iso(generated_at)} | (
        {NOTICE: words.FICTIONAL} if fictional else {}
    )
    yield json.dumps(head).removesuffix("}").encode() + b', "rows": ['
    separator = b"\n"
    for batch in filter(None, batches):
        yield separator + ",\n".join(json.dumps(record(row)) for row in batch).encode()
        separator = b",\n"
    yield b"\n]}\n"


def export(form: str, kind: type, batches: Batches, generated_at: datetime, fictional: bool) -> Iterator[bytes]:
    return as_csv(kind, batches, fictional) if form == "csv" else as_json(batches, generated_at, fictional)
