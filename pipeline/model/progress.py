"""How far the present run has come."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    kind: str  # of run
    stage: str
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
