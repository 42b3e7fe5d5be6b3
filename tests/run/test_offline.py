"""Our own outage says nothing about outlets."""

import pytest

from pipeline.model.records import Observation
from pipeline.run.journal import Journal
from pipeline.run.outage import OutageWatch
from pipeline.store import log
from tests.conftest import command
from tests.fakeweb import BLOCKED, OPEN, Answer, Raw, utc


def statuses(outcome):
    return {row.source: row.status for row in outcome.rows}


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr("pipeline.run.probes.MOST_IN_FLIGHT", 1)


@pytest.mark.parametrize("count", [3, 40], ids=["not one reply", "ten in a row"])
def test_an_offline_run_leaves_every_outlet_as_it_was(web, pulse, count):
    web.add_outlets(count)
    before = pulse.refresh().outlets
    web.offline = True
    pulse.skip(days=7)
    outcome = pulse.refresh()
    assert outcome.status == "offline"
    assert set(statuses(outcome).values()) == {"offline"}
    assert pulse.tables.outlets == before
    assert len(log.read_records(pulse.store, Observation)) == count


def test_an_offline_run_is_resumed_with_its_roster_source(web, pulse):
    web.add_outlets(3)
    web.offline = True
    first = pulse.refresh()
    web.offline = False
    web.robots["new.example"] = OPEN
    second = pulse.refresh()
    assert {row.run_id for row in pulse.tables.runs} == {first.rows[0].run_id}
    assert {(row.status, row.error_msg) for row in second.rows} == {("ok", None)}
    assert [outlet.robots_status for outlet in second.outlets] == ["open"] * 4


def test_an_outage_midway_keeps_what_was_read_and_stops_after_ten_silences(web, pulse, one_at_a_time):
    domains = web.add_outlets(30)
    # The Archive is silent throughout, else a request that overtook the sixth probe could vouch for it.
    web.intercept = lambda request: Raw() if len(web.probes()) > 5 or request.host == "web.archive.org" else None
    outcome = pulse.refresh()
    assert outcome.status == "offline"
    assert len(web.probes()) == 15
    assert sorted(outlet.robots_status for outlet in outcome.outlets) == ["open"] * 5 + ["unchecked"] * 25

    read = web.probes()[:5]
    web.intercept = lambda request: None
    web.seen.clear()
    assert pulse.refresh().status == "ok"
    assert sorted(read + web.probes()) == domains
    assert {outlet.fail_streak for outlet in pulse.tables.outlets} == {0}


def test_any_reply_from_the_archive_shows_that_dead_hosts_are_dead(web, pulse):
    web.add_outlets(40, Raw())
    web.intercept = lambda request: Answer(status=503) if request.host == "web.archive.org" else None
    outcome = pulse.refresh()
    assert outcome.status == "ok"
    assert [(o.failure_reason, o.fail_streak) for o in outcome.outlets] == [("connection", 1)] * 40


@pytest.mark.parametrize(("dead", "status", "streak"), [(9, "ok", 1), (10, "offline", 0)])
def test_with_the_archive_silent_too_the_tenth_silence_decides(web, pulse, dead, status, streak):
    web.add_outlets(dead, Raw())
    web.intercept = lambda request: Raw() if request.host == "web.archive.org" else None
    outcome = pulse.refresh()
    assert (outcome.status, {outlet.fail_streak for outlet in outcome.outlets}) == (status, {streak})


def test_an_earlier_reply_does_not_vouch_for_a_later_silence(web, pulse):
    web.add_outlets(3)
    web.intercept = lambda request: Raw() if len(web.seen) > 1 else None
    outcome = pulse.refresh()
    assert (statuses(outcome)["site_list"], outcome.status) == ("ok", "offline")
    assert {outlet.robots_status for outlet in outcome.outlets} == {"unchecked"}


def test_a_silence_is_recorded_once_a_request_made_no_earlier_gets_a_reply(pulse):
    journal, at = Journal(pulse.store, "run"), utc("2026-01-01")
    watch = OutageWatch(journal)
    watch.hold(10.0, Observation("a.example", at, "live", "https://a.example/robots.txt", None, None, "timeout", at))
    watch.hear(5.0, replied=True)
    watch.hear(11.0, replied=False)
    assert (watch.held, journal.count) == (1, 0)
    watch.hear(12.0, replied=True)
    assert (watch.held, journal.count) == (0, 1)


def test_the_command_says_offline_and_exits_1(web, pulse):
    web.robots["herald.example"] = BLOCKED
    web.offline = True
    pulse.enrol()
    done = command("refresh", "--only", "herald.example")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1].startswith("Offline")
    assert pulse.outlet("herald.example").robots_status == "unchecked"
