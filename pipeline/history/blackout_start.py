"""Finds, in few fetches, the two neighbouring copies between which the present blackout began. No I/O of its own."""

import math
from collections.abc import Iterator
from itertools import groupby

from pipeline.archives.captures import Capture
from pipeline.history.reading import Agents, Reader


class _Search:
    """Positions count back from the newest capture. The blackout holds at `inside`, and not at `outside`."""

    def __init__(self, batches: Iterator[list[Capture]], reader: Reader, agents: Agents) -> None:
        self.batches, self.reader, self.agents = batches, reader, agents
        self.captures: list[Capture] = []
        self.inside = -1  # our own probe, newer than them all
        self.outside: int | None = None
        self.known: set[str] = set()  # digests, which cost no second fetch
        self.samples = [-1]  # every position that `inside` has had

    def open_versions(self) -> list[list[int]]:
        """Positions between the two ends, with neighbours of equal digest together."""
        usable = self.usable(range(self.inside + 1, len(self.captures) if self.outside is None else self.outside))
        return [list(run) for _, run in groupby(usable, lambda position: self.captures[position].digest)]

    def usable(self, positions: range) -> Iterator[int]:
        return (position for position in positions if self.reader.is_usable(self.captures[position]))

    def spare_fetches(self) -> int:
        return int(most_fetches(len(self.captures))) - len(self.known)

    def read(self, position: int) -> bool | None:
        capture = self.captures[position]
        if (shut_out := self.reader.agents(capture)) is None:
            return None
        self.known.add(capture.digest)
        return bool(shut_out & self.agents)

    def sample(self, version: list[int]) -> bool | None:
        shut = self.read(version[0])
        if shut:
            self.inside = version[-1]
            self.samples.append(self.inside)
        elif shut is not None:
            # An outlet that lifts a blackout often puts its old file back, and then the digest gives the lift away.
            digest = self.captures[version[0]].digest
            twins = (p for p in self.usable(range(version[0] + 1)) if self.captures[p].digest == digest)
            self.outside = next(position for position in twins if self.read(position) is False)
            self.inside = max(position for position in self.samples if position < self.outside)
        return shut

    def gallop(self) -> None:
        """Backward in doubling steps, since a plain bisection could land in an earlier blackout."""
        steps = 0
        while self.outside is None:
            step, versions = 2 ** max(steps - 1, 0), self.open_versions()
            if len(versions) < step and (older := next(self.batches, None)) is not None:
                self.captures += reversed(older)
            elif not versions:
                return
            elif self.sample(versions[min(step, len(versions)) - 1]):
                steps += 1

    def bisect(self) -> None:
        """Only lift upon lift can use up the fetches. The bracket then stays wide, and is still true."""
        while versions := self.open_versions():
            middle = versions[len(versions) // 2]
            if self.spare_fetches() <= 0 and self.captures[middle[0]].digest not in self.known:
                return
            self.sample(middle)

    def look_for_lift(self) -> None:
        """Spends the spare fetches on the versions stepped past, newest first. Most outlets have few enough."""
        spare, newer = self.spare_fetches(), -1
        for position in self.usable(range(self.inside)):
            if self.captures[position].digest not in self.known:
                if spare <= 0:
                    return
                spare -= 1
            if shut := self.read(position):
                newer = position
            elif shut is not None:
                self.inside, self.outside = newer, position
                return


def most_fetches(captures: int) -> float:
    """Bad captures apart."""
    return 2 * math.log2(max(captures, 1)) + 4


def find_start(
    batches: Iterator[list[Capture]], reader: Reader, agents: Agents
) -> tuple[Capture | None, Capture | None]:
    """The last copy that shuts out none of `agents` and the first that shuts out any.

    Either is None if no capture shows it. `batches` go from the newest period backward, each in ascending time.
    """
    search = _Search(batches, reader, agents)
    search.gallop()
    search.bisect()
    search.look_for_lift()
    without = None if search.outside is None else search.captures[search.outside]
    first = search.captures[search.inside] if search.inside >= 0 else None
    for end in filter(None, (without, first)):
        reader.keep(end)
    return without, first
