"""The owners table: which chain owns which paper, and on whose word."""

from pipeline import BUNDLED
from pipeline.model.profiles import Profile
from pipeline.model.terms import Scope
from pipeline.model.text import plain_words
from pipeline.roster.bundled import read_rows

# Former names and parent companies, by which people still look for a chain. Model-labelled.
OTHER_NAMES = {
    "USA Today Co.": ("Gannett", "Gannett Co.", "GateHouse", "GateHouse Media", "USA Today Network"),
    "MediaNews Group": ("Digital First Media", "Alden Global Capital"),
    "Tribune Publishing": ("Tronc", "Alden Global Capital"),
}


def present_name(text: str) -> str | None:
    """The one chain that goes, or went, by this name."""
    words = plain_words(text)
    found = [owner for owner, others in OTHER_NAMES.items() if words in map(plain_words, (owner, *others))]
    return found[0] if len(found) == 1 else None


def load() -> list[Profile]:
    return sorted(map(_profile, read_rows(BUNDLED / "owners.csv")), key=lambda profile: profile.domain)


def _profile(row: dict[str, str]) -> Profile:
    return Profile(
        domain=row["domain"],
        host=row["host"],
        name=row["name"] or None,
        city=row["city"] or None,
        state=row["state"] or None,
        scope=Scope.LOCAL if row["state"] else None,
        owner=row["owner"],
        owner_source=row["source"],
    )
