"""The owners table: which chain owns which paper, and on whose word."""

from pipeline import BUNDLED
from pipeline.model.profiles import Profile
from pipeline.model.terms import Scope
from pipeline.roster.bundled import read_rows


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
