"""The Archive's 429s and silences pause or end its lane, and never the run."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from email.utils import format_datetime

import pytest

from pipeline.archives.archive import Archive, LaneEnded, TryLater, retry_after
from pipeline.model import clock
from pipeline.model.settings import load_settings
from pipeline.net.client import Client, Reply
from pipeline.net.pace import Pace
from tests.fakeweb import BLOCKED, OPEN, Answer, Raw, utc, wait_for

URL = "https://web.archive.org/anything"


def too_many(wait=None):
    return Answer(status=429, headers={} if wait is None else {"Retry-After": wait})


@pytest.fixture
def pauses(monkeypatch):
    """Notes each pause in place of making it."""
    asked = []
    monkeypatch.setattr(Pace, "pause", lambda _, seconds: asked.append(seconds))
    return asked


@pytest.fixture
def archive(web):
    return Archive(Client(load_settings()), Pace(0, threading.Event()))


def ask(archive):
    try:
        return archive.get(URL, 1000).status
    except (TryLater, LaneEnded) as error:
        return type(error)


def ask_through(web, archive, answers):
    script = iter(answers)
    web.intercept = lambda _: next(script)
    return [ask(archive) for _ in answers]


@pytest.mark.parametrize(
    ("header", "seconds"),
    [(None, 60), ("7", 7), ("soon", 60), ("-5", 60), ("Mon, 1 Jan 99999999999999999999 00:00:00 GMT", 60)],
)
def test_a_429_pauses_for_retry_after_else_a_minute(web, archive, pauses, header, seconds):
    assert ask_through(web, archive, [too_many(header)]) == [TryLater]
    assert pauses == [seconds]


def test_retry_after_may_be_a_date(monkeypatch):
    now = utc("2026-06-01")
    monkeypatch.setattr(clock, "now", lambda: now)
    header = format_datetime(now + timedelta(seconds=90), usegmt=True)
    assert retry_after(Reply(URL, 429, {"Retry-After": header})) == 90


def test_a_sites_archived_429_is_not_the_archives_own(web, archive, pauses):
    archived = Answer(status=429, headers={"Memento-Datetime": "Mon, 01 Jun 2026 00:00:00 GMT"})
    assert ask_through(web, archive, [archived] * 4) == [429] * 4
    assert pauses == []


@pytest.mark.parametrize(("fault", "most"), [(too_many(), 3), (Raw(), 10)], ids=["429", "silence"])
def test_only_faults_in_a_row_end_the_lane(web, archive, pauses, fault, most):
    results = ask_through(web, archive, [fault] * (most - 1) + [Answer(status=503)] + [fault] * most + [b"[]"])
    assert results == [TryLater] * (most - 1) + [503] + [TryLater] * most + [LaneEnded]
    assert len(web.seen) == 2 * most


def test_a_pause_of_over_an_hour_ends_the_lane(web, archive):
    assert ask_through(web, archive, [too_many("86400"), b"[]"]) == [TryLater, LaneEnded]


def test_429s_to_requests_already_under_way_count_once_and_each_pause_is_kept(web, archive, pauses):
    together, waits = threading.Barrier(3, timeout=30), iter(["1", "2", "300"])
    web.intercept = lambda _: (together.wait(), too_many(next(waits)))[1]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(ask, [archive] * 3)) == [TryLater] * 3
    assert (archive.ended, sorted(pauses)) == (None, [1, 2, 300])


def test_a_run_waits_out_a_429_and_does_not_retry(web, pulse):
    web.add_outlets(3)
    web.intercept = lambda request: too_many("1") if web.at_archive() == [request] else None
    outcome = pulse.refresh()
    refused, following, _ = web.at_archive()
    assert following.at - refused.at >= 1
    assert [outlet.domain for outlet in outcome.outlets if outlet.archive_access is None] == [refused.query["url"]]


def test_the_verdicts_are_published_while_the_archives_lane_is_paused(web, pulse):
    web.add_outlets(40)
    web.intercept = lambda request: too_many("600") if request.host == "web.archive.org" else None
    stop, stages = threading.Event(), set()
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(pulse.refresh, stop=stop, listener=lambda progress: stages.add(progress.stage))
        try:
            wait_for(lambda: "wayback" in stages and web.at_archive())
            assert [outlet.robots_status for outlet in pulse.tables.outlets] == ["open"] * 40
        finally:
            stop.set()
    assert (run.result().status, len(web.at_archive())) == ("interrupted", 1)


@pytest.mark.parametrize(("fault", "most", "why"), [(too_many("0"), 3, "429"), (Raw(), 10, "no reply")])
def test_the_run_outlives_the_archives_lane(web, pulse, fault, most, why):
    web.add_outlets(20, OPEN)
    web.robots["herald.example"] = BLOCKED
    web.intercept = lambda request: fault if request.host.endswith("archive.org") else None
    outcome = pulse.refresh()
    rows = {row.source: row for row in outcome.rows}
    assert (outcome.status, rows["robots"].succeeded, len(web.at_archive())) == ("ok", 21, most)
    for stage in ("wayback", "history"):
        assert rows[stage].status == "failed"
        assert why in rows[stage].error_msg
