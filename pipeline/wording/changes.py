"""The kinds of change, in the order in which pages list them."""

from collections.abc import Callable
from typing import NamedTuple

from pipeline.model.tables import Change
from pipeline.model.terms import Basis, ChangeKind, Status
from pipeline.wording.sentences import EVERYONE


class Kind(NamedTuple):
    label: str
    id_name: str  # goes into the id of a feed entry, so it must never change
    sentence: Callable[[Change], str]  # without its subject, which is the outlet


def _began(change: Change) -> str:
    whom = "the Internet Archive" if change.after_basis == Basis.NAMED else EVERYONE
    only = f" ({change.after_agents[0]} only)" if len(change.after_agents) == 1 else ""
    return f"began asking {whom}{only} to stay out{' of its stories' if change.after == Status.PARTIAL else ''}"


def _status_changed(change: Change) -> str:
    def told(status: str, basis: Basis | None) -> str:
        return f"{status} (general rules only)" if (status, basis) == (Status.PARTIAL, Basis.WILDCARD) else status

    return f"went from {told(change.before, change.before_basis)} to {told(change.after, change.after_basis)}"


KINDS = {
    ChangeKind.BEGAN: Kind("Blackout began", "blackout_began", _began),
    ChangeKind.LIFTED: Kind("Blackout lifted", "blackout_lifted", lambda _: "lifted its blackout"),
    ChangeKind.CRAWLER_BLOCKED: Kind(
        "Crawler shut out", "status_changed", lambda _: "added archive.org_bot to its blackout"
    ),
    ChangeKind.CRAWLER_UNBLOCKED: Kind("Crawler let in", "status_changed", lambda _: "let archive.org_bot back in"),
    ChangeKind.MOVED: Kind("Moved", "status_changed", lambda change: f"now leads to {change.moved_to or 'itself'}"),
    ChangeKind.STATUS_CHANGED: Kind("Status changed", "status_changed", _status_changed),
    ChangeKind.HIDDEN: Kind("Old captures hidden", "archive_hidden", lambda _: "had its captures hidden by Wayback"),
    ChangeKind.RESTORED: Kind("Old captures restored", "archive_restored", lambda _: "had its captures shown again"),
}


def what_changed(change: Change) -> str:
    return KINDS[change.kind].sentence(change)
