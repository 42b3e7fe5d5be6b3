"""Reads one witness's copies for one search, fetching only what the log does not already hold."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from pipeline.archives.captures import Capture, Fetched
from pipeline.model import clock
from pipeline.model.agents import CRAWLER
from pipeline.model.errors import SourceError
from pipeline.model.records import Observation
from pipeline.model.terms import CopySource, Failure, Topic
from pipeline.model.verdict import Verdict
from pipeline.robots.verdict import judge
from pipeline.run.journal import Journal
from pipeline.store.bodies import read_body, save_body
from pipeline.store.folder import Store

_MOST_BAD = 30  # fetches in one search. The next run goes on from there.
_MOST_FAULTS = 5
_TRIES_A_CAPTURE = 3  # one a run, after which a capture that always errs counts as unplayable
_TRIES_A_DIGEST = 2


def shows(target: str, verdict: Verdict) -> bool:
    """Whether a copy has the blackout whose start is being searched for."""
    return CRAWLER in verdict.blackout_agents if target == Topic.CRAWLER_START else bool(verdict.blackout)


@dataclass
class Copies:
    """What is logged of one outlet's past."""

    store: Store
    journal: Journal
    domain: str
    logged: list[Observation]
    tried_now: set[str] = field(default_factory=set)

    def attempts(self, capture: Capture) -> list[Observation]:
        return [observation for observation in self.logged if observation.url == capture.url]

    def body_with(self, digest: str) -> bytes | None:
        sha256 = next((o.sha256 for o in self.logged if o.digest == digest and o.sha256), None)
        return read_body(self.store, sha256) if sha256 else None

    def record(self, source: CopySource, capture: Capture, fetched: Fetched) -> None:
        sha256 = None if fetched.failure_reason else save_body(self.store, fetched.body)
        outcome = (fetched.http_status, sha256, fetched.failure_reason)
        observation = Observation(self.domain, capture.at, source, capture.url, *outcome, clock.now(), capture.digest)
        self.tried_now.add(capture.url)
        self.logged.append(observation)
        self.journal.add([observation])


class Witness:
    """It starts out knowing nothing, and consults the log only when asked about a capture.

    So a search that resumes takes the same steps as an unbroken one, and reaches the same bracket.
    """

    def __init__(self, copies: Copies, source: CopySource, target: str, fetch: Callable[[Capture], Fetched]) -> None:
        self._copies, self._source, self._target, self._fetch = copies, source, target, fetch
        self._shut: dict[str, bool] = {}
        self._bad_urls: set[str] = set()
        self._bad_digests: Counter[str] = Counter()
        self._bad_fetches: Counter[str] = Counter()
        self.postponed: list[Capture] = []  # stepped over, and worth another try

    def is_usable(self, capture: Capture) -> bool:
        return capture.url not in self._bad_urls and self._bad_digests[capture.digest] < _TRIES_A_DIGEST

    def shuts_out(self, capture: Capture) -> bool | None:
        if capture.digest in self._shut:
            return self._shut[capture.digest]
        fetched = self._recall(capture) or self._fetch_anew(capture)
        verdict = judge(fetched.body)
        if reason := fetched.failure_reason or verdict.failure_reason:
            self._step_over(capture, reason)
            return None
        shut = shows(self._target, verdict)
        self._shut[capture.digest] = shut
        self._bad_digests.pop(capture.digest, None)
        return shut

    def keep(self, capture: Capture) -> None:
        """Logs an end of the bracket whose body is known by its digest."""
        body = self._copies.body_with(capture.digest)
        if body is not None and not any(attempt.sha256 for attempt in self._copies.attempts(capture)):
            self._copies.record(self._source, capture, Fetched(None, body))

    def _recall(self, capture: Capture) -> Fetched | None:
        attempts = self._copies.attempts(capture)
        if attempts and (reason := attempts[-1].failure_reason):
            spent = len(attempts) >= _TRIES_A_CAPTURE or capture.url in self._copies.tried_now
            if reason != Failure.UNAVAILABLE or spent:
                return Fetched(None, failure_reason=reason)
        body = self._copies.body_with(capture.digest)
        return None if body is None else Fetched(None, body)

    def _fetch_anew(self, capture: Capture) -> Fetched:
        if self._bad_fetches.total() >= _MOST_BAD or self._bad_fetches[Failure.UNAVAILABLE] >= _MOST_FAULTS:
            raise SourceError(f"{self._source} gave too many bad copies")
        fetched = self._fetch(capture)
        self._copies.record(self._source, capture, fetched)
        if fetched.failure_reason:
            self._bad_fetches[fetched.failure_reason] += 1
        return fetched

    def _step_over(self, capture: Capture, reason: str) -> None:
        self._bad_urls.add(capture.url)
        if reason not in (Failure.NOT_REPLAYED, Failure.UNAVAILABLE):  # the body itself is bad, so its twins are too
            self._bad_digests[capture.digest] += 1
        if reason == Failure.UNAVAILABLE and len(self._copies.attempts(capture)) < _TRIES_A_CAPTURE:
            self.postponed.append(capture)
