"""Whether the Archive's agents may fetch one page, and when that changed. It fetches nothing."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from pipeline.archives.wayback import REPLAY
from pipeline.model.addresses import domain_of, read_url, with_parents
from pipeline.model.errors import InputError, PulseError
from pipeline.model.tables import Outlet, Version
from pipeline.model.terms import Basis
from pipeline.robots.access import Access, access
from pipeline.web.view import View
from pipeline.wording import formats, sentences

_MOST_BYTES = 4 * 1024 * 1024  # of old versions read for one question, which any visitor may ask


class Turn(NamedTuple):
    """The page became allowed or disallowed between two copies."""

    allowed: bool
    after: datetime
    by: datetime


class Answer(NamedTuple):
    access: Access
    turns: list[Turn]  # newest first
    oldest: datetime | None  # the oldest copy that was compared

    @property
    def since(self) -> str | None:
        if self.oldest is None:
            return None
        if not self.turns:
            return f"The same in every copy that we compared, back to {formats.day(self.oldest)}."
        told = (f"{'allowed' if allowed else 'disallowed'} {formats.span(*ends)}" for allowed, *ends in self.turns)
        return f"It became {'; before that, '.join(told)}."


class PageCheck(NamedTuple):
    outlet: Outlet
    url: str
    path: str
    answers: list[Answer]


def calendar_url(url: str) -> str:
    return f"{REPLAY}/*/{url}"


def reason(found: Access) -> str:
    if found.line is None:
        return "no rule for it matches this page"
    return f"line {found.line}, in {'its own group' if found.basis == Basis.NAMED else 'the general rules for *'}"


def typed_page(text: str) -> tuple[str, str | None]:
    """The path and query, and the whole address if more than a path was typed."""
    text = text.strip()
    first, slash, _ = text.partition("/")
    if not text or (slash and "." not in first and not first.endswith(":") and not text.startswith("//")):
        return read_url(f"https://site.example/{text.removeprefix('/')}").request_uri, None
    if not slash:
        raise InputError("start a path with /, or give the whole address with https://")
    url = read_url(text)._replace(fragment=None)
    return url.request_uri, url.url


def _outlet_at(view: View, host: str) -> Outlet:
    domain = domain_of(host)
    if domain in view.listed:
        return view.listed[domain]
    parent = next((name for name in with_parents(domain) if name in view.listed), None)
    hint = f". {parent} is, but each host has a robots.txt of its own" if parent else ""
    raise InputError(f"{domain} is not a tracked outlet{hint}")


def _past_answers(view: View, domain: str, path: str) -> Iterator[tuple[Version, list[Access]]]:
    """Newest first."""
    answers: dict[str, list[Access]] = {}
    spent = 0
    for version in reversed(view.versions(domain)):
        if version.sha256 not in answers and (body := view.body(version.sha256)) is not None:
            if (spent := spent + len(body)) > _MOST_BYTES:
                return
            answers[version.sha256] = access(body, path)
        if version.sha256 in answers:
            yield version, answers[version.sha256]


def check_page(view: View, text: str) -> PageCheck:
    url = read_url(text)._replace(fragment=None)
    outlet = _outlet_at(view, url.host or "")
    if outlet.robots_sha256 is None:
        raise PulseError(f"{outlet.domain} {sentences.finding(outlet)}")
    if (body := view.body(outlet.robots_sha256)) is None:
        raise PulseError(f"our copy of {outlet.domain}’s robots.txt is missing or damaged")
    past = list(_past_answers(view, outlet.domain, url.request_uri))
    answers = []
    for index, now in enumerate(access(body, url.request_uri)):
        turns = [
            Turn(later[index].allowed, older.last_at, newer.first_at)
            for (newer, later), (older, earlier) in pairwise(past)
            if later[index].allowed != earlier[index].allowed
        ]
        answers.append(Answer(now, turns, past[-1][0].first_at if past else None))
    return PageCheck(outlet, url.url, url.request_uri, answers)
