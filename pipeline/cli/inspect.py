"""`classify`, `export` and `check`: the commands that change nothing."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli.common import open_store, read_file, say, warn
from pipeline.model.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def classify(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False)], as_json: Json = False
) -> None:
    """Judge local robots.txt files."""
    from pipeline.robots.parse import MAX_BYTES
    from pipeline.robots.verdict import judge

    unread = False
    for path in files:
        try:
            verdict = judge(read_file(path, MAX_BYTES))
        except InputError as error:
            warn(f"error: {error}")
            unread = True
            continue
        if as_json:
            print(json.dumps({"file": str(path), **asdict(verdict)}))
        else:
            from pipeline.wording.sentences import describe

            say(f"{path}: " + "\n  ".join(describe(verdict)))
    if unread:
        raise typer.Exit(InputError.exit_status)


def check(
    url: Annotated[str, typer.Argument(metavar="URL")],
    as_json: Json = False,
    wayback: Annotated[bool, typer.Option(help="Ask the Wayback index what it holds of the page.")] = True,
) -> None:
    """Say whether each Archive agent may fetch a page, by which line and since when."""
    from pipeline.cli.page_report import as_record, as_text, holdings
    from pipeline.store.published import read_tables
    from pipeline.web.page_check import check_page
    from pipeline.web.view import View

    settings, store = open_store(must_exist=True)
    page = check_page(View(store, read_tables(store)[1]), url)
    held = holdings(settings, page.url) if wayback and not store.fictional else None
    say(json.dumps(as_record(page, held, store.fictional)) if as_json else as_text(page, held, store.fictional))
