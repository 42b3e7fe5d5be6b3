"""`export`."""

import sys
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal

import typer

from pipeline.cli.common import open_store, warn
from pipeline.model.errors import InputError, PulseError

_DATE_SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"]


def _end_of_day(text: str) -> datetime:
    """Day and month in figures are refused unless the year leads: 03/04/2026 could be either."""
    tidy = " ".join(text.replace(",", " ").replace(".", " ").split())
    for spelling in _DATE_SPELLINGS:
        try:
            return datetime.strptime(tidy, spelling).replace(tzinfo=UTC) + timedelta(days=1)
        except (ValueError, OverflowError):
            continue
    raise InputError(f"--as-of {text!r} is no date, or could be read two ways: write it as 2026-05-20")


def _write(pieces: Iterable[bytes], output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.writelines(pieces)
        return
    try:
        with output.open("wb") as file:
            file.writelines(pieces)
    except OSError as error:
        raise PulseError(f"cannot write {output}: {error.strerror}") from None


def export(
    table: Annotated[
        Literal["outlets", "observations", "changes", "runs"], typer.Option(case_sensitive=False)
    ] = "outlets",
    form: Annotated[Literal["csv", "json"], typer.Option("--format", case_sensitive=False)] = "csv",
    status: Annotated[
        list[str] | None, typer.Option(metavar="S", help="Only outlets of this status. Repeatable.")
    ] = None,
    blackout: Annotated[bool, typer.Option("--blackout", help="Only outlets in blackout.")] = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Use only what was recorded by the end of this UTC day.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.")] = None,
) -> None:
    """Write a table, to standard output by default."""
    from pipeline.figures.filters import Filters, choices
    from pipeline.model.tables import EXPORTED
    from pipeline.upkeep.publishing import derive_from
    from pipeline.web import exports
    from pipeline.web.view import View

    pairs = [("status", value) for value in status or ()]
    filters = Filters.parse([*pairs, ("blackout", "true")] if blackout else pairs, choices([]))
    until = None if as_of is None else _end_of_day(as_of)
    _, store = open_store(for_reading=True)
    view = View(store, derive_from(store, until)[0])
    if until and not view.outlets:
        warn(f"Nothing had been recorded by the end of {as_of}.")
    _write(exports.export(form, EXPORTED[table], exports.rows_of(view, table, filters, until), view), output)
    if view.tables.missing:
        raise PulseError("this export leaves out damaged or missing files: run `ia-blackout-pulse verify`")
