"""The owners table: which chain owns which paper, and on whose word."""

from pipeline import BUNDLED
from pipeline.listings import Listing
from pipeline.sources.bundled import read_rows


def load() -> list[Listing]:
    return sorted(map(_listing, read_rows(BUNDLED / "owners.csv")), key=lambda listing: listing.domain)


def _listing(row: dict[str, str]) -> Listing:
    return Listing(
        domain=row["domain"],
        host=row["host"],
        name=row["name"] or None,
        city=row["city"] or None,
        state=row["state"] or None,
        scope="local" if row["state"] else None,
        owner=row["owner"],
        owner_source=row["source"],
    )
