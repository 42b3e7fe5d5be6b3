"""How the searches here learn what a capture says. The caller does the fetching."""

from typing import Protocol

from pipeline.archives.captures import Capture

Agents = frozenset[str]


class Reader(Protocol):
    def agents(self, capture: Capture) -> Agents | None:
        """Those that it shuts out, or None if it is no evidence. A digest that was read once costs no second fetch."""

    def is_usable(self, capture: Capture) -> bool:
        """False once `agents` is known to give None."""

    def keep(self, capture: Capture) -> None:
        """Makes it part of the record, even if it was known by its digest."""
