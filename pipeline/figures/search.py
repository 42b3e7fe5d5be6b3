"""Finding outlets by what a person types."""

from collections.abc import Sequence
from functools import cached_property
from unicodedata import combining, normalize

from pipeline.model import states
from pipeline.model.tables import Outlet


def folded(text: str) -> str:
    """So that "opinion" finds La Opinión, and a typed apostrophe finds a curly one."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in normalize("NFKD", text.casefold().replace("’", "'")) if not combining(c))


class OutletSearch:
    def __init__(self, outlets: Sequence[Outlet]) -> None:
        self.outlets = outlets

    @cached_property
    def _texts(self) -> list[str]:
        facts = (
            (o.name, o.domain, *o.other_names, o.city, states.NAMES.get(o.state or ""), o.owner) for o in self.outlets
        )
        return [folded(" ".join(filter(None, row))) for row in facts]

    def positions(self, text: str) -> list[int]:
        """Where the matching outlets are in `outlets`. With no text, all of them."""
        hosts = (word.partition("://")[2].partition("/")[0] or word for word in folded(text).split())
        kept = list(range(len(self.outlets)))
        for word in {host.removeprefix("www.") for host in hosts}:
            kept = [position for position in kept if word in self._texts[position]]
        return kept
