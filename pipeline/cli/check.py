"""`check`."""

import json
from typing import Annotated

import typer

from pipeline.cli.common import Json, open_store, say


def check(
    url: Annotated[str, typer.Argument(metavar="URL")],
    as_json: Json = False,
    wayback: Annotated[bool, typer.Option(help="Ask the Wayback index what it holds of the page.")] = True,
) -> None:
    """Say whether each Archive agent may fetch a page, by which line and since when."""
    from pipeline.cli.page_report import as_record, as_text, holdings
    from pipeline.store.published import are_outdated, read_tables
    from pipeline.upkeep.publishing import derive_from
    from pipeline.web.page_check import check_page
    from pipeline.web.view import View

    settings, store = open_store(for_reading=True)
    page = check_page(View(store, derive_from(store)[0] if are_outdated(store) else read_tables(store)[1]), url)
    held = holdings(settings, page.url) if wayback and not store.fictional else None
    say(json.dumps(as_record(page, held, store.fictional)) if as_json else as_text(page, held, store.fictional))
