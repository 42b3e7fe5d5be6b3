"""How far the present run has come."""

from dataclasses import dataclass

from pipeline.model.terms import RunKind, Stage


@dataclass(frozen=True)
class Progress:
    kind: RunKind
    stage: Stage
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
