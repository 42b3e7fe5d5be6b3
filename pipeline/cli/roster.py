"""`roster add`, `roster remove` and `roster bundle`."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline import BUNDLED
from pipeline.cli.common import open_store, read_file, say
from pipeline.model.errors import InputError, SourceError
from pipeline.model.profiles import MAX_LIST_BYTES

app = typer.Typer(help="Add and remove outlets.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def add(file: Annotated[Path, typer.Argument(metavar="FILE", readable=False)]) -> None:
    """Add the outlets in a CSV or TSV file, which needs a url, website or domain column."""
    from pipeline.roster import operator_file
    from pipeline.upkeep import roster_edits

    settings, store = open_store()
    rows = operator_file.parse(read_file(file, MAX_LIST_BYTES))
    roster_edits.seed(store, settings.roster_sources)
    report = roster_edits.add_outlets(store, rows)
    told = [(row, "added") for row in report.added] + [(row, "already known") for row in report.known]
    for row, outcome in sorted(
        told + [(row, f"refused: {why}") for row, why in report.refused], key=lambda pair: pair[0].line
    ):
        say(f"line {row.line}: {row.profile.domain if row.profile else repr(row.text[:80])} {outcome}")
    say(f"{len(report.added):,} added, {len(report.known):,} already known, {len(report.refused):,} refused.")
    if report.refused and not told:
        raise InputError("no row could be used")


@app.command()
def remove(domain: Annotated[str, typer.Argument(metavar="DOMAIN")]) -> None:
    """Take an outlet off the roster, whatever the sources list. Its history is kept."""
    from pipeline.model.addresses import typed_domain
    from pipeline.upkeep import roster_edits

    settings, store = open_store()
    domain = typed_domain(domain)
    if not store.exists and domain not in roster_edits.bundled_domains(settings.roster_sources):
        raise InputError(f"{domain} is not on the roster")
    roster_edits.seed(store, settings.roster_sources)
    roster_edits.remove_outlet(store, domain)
    say(f"{domain} is off the roster, and its history is kept. `roster add` brings it back.")


@app.command()
def bundle(
    sites_csv: Annotated[Path | None, typer.Argument(metavar="[SITES_CSV]", readable=False)] = None,
    folder: Annotated[Path, typer.Option(metavar="DIR", show_default=False, help="Where to write.")] = BUNDLED,
) -> None:
    """For maintainers: rebuild data/roster.csv from the site list, which is fetched if no file is given."""
    from pipeline.model.settings import load_settings
    from pipeline.net.client import Client
    from pipeline.roster import bundled, site_list

    if sites_csv:
        body = read_file(sites_csv, MAX_LIST_BYTES)
        if len(body) > MAX_LIST_BYTES:
            raise InputError(f"{sites_csv} is larger than 16 MiB")
    else:
        reply = Client(load_settings()).get(site_list.URL, MAX_LIST_BYTES)
        if not reply.ok:
            raise SourceError(f"the site list could not be fetched ({reply.problem})")
        body = reply.body
    try:
        profiles = site_list.parse(body)
    except SourceError as error:
        raise (InputError if sites_csv else SourceError)(str(error)) from None
    bundled.write(profiles, folder)
    say(f"Wrote {sum(profile.in_us for profile in profiles):,} US outlets to {folder / 'roster.csv'}.")
