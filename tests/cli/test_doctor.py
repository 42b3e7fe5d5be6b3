import json
import shutil
import time
from datetime import timedelta

import pytest

from pipeline.model import clock
from tests.fakeweb import BLOCKED, Answer, Raw, redirect

HOST = "herald.example"
SERVICES = ["site_list", "nieman", "outlet", "index", "replay", "item"]
LOGIN = b"<!doctype html><html><body>Sign in</body></html>"


@pytest.fixture
def doctor(web, cli, monkeypatch):
    """Gives the details of the checks that fail. `answers` replace those whose address has the key in it."""
    monkeypatch.setenv("PULSE_ROSTER_SOURCES", "site_list,nieman")
    copy = (clock.now().replace(year=clock.now().year - 1, month=6, day=1, microsecond=0), BLOCKED)
    web.robots = {HOST: BLOCKED, "niemanlab.org": b"<p>It names Herald.example.</p>"}
    web.past[HOST] = web.items["herald"] = [copy]

    def run(answers=()):
        web.intercept = lambda request: next((a for part, a in dict(answers).items() if part in request.target), None)
        done = cli("doctor", "--json")
        rows = json.loads(done.stdout)
        assert [row["check"] for row in rows] == [*SERVICES, "clock", "contact_url", "disk"]
        failed = {row["check"]: row["detail"] for row in rows if not row["ok"]}
        assert done.returncode == int(bool(failed))
        return failed

    return run


def test_a_healthy_web_is_asked_once_for_each_service_and_nothing_is_stored(web, doctor, tmp_path):
    assert doctor() == {}
    assert len(web.seen) == len(SERVICES)
    assert list(tmp_path.iterdir()) == []


def test_the_archives_pace_is_kept(web, doctor, monkeypatch):
    monkeypatch.setenv("PULSE_WAYBACK_PACE", "0.2")
    started = time.monotonic()
    doctor()
    assert web.at_archive()[-1].at - started >= 0.4


@pytest.mark.parametrize(
    ("answers", "checks", "advice"),
    [
        ({"/web/": Answer(b"suspected abusive bot traffic", 429)}, ["replay"], "info@archive.org"),
        ({"/web/": BLOCKED}, ["replay"], "may have changed"),
        ({"/metadata/": b"{}"}, ["item"], "Try again"),
        ({"/metadata/": b"[1]"}, ["item"], "may have changed"),
        ({"/cdx/": Answer(status=429)}, ["index", "replay", "item"], "fewer requests"),
        ({"/2026/05/": Answer(status=403)}, ["nieman"], "turns this machine away"),
        ({"/": LOGIN}, SERVICES, "sign in"),
    ],
)
def test_each_fault_says_what_to_do(doctor, answers, checks, advice):
    failed = doctor(answers)
    assert list(failed) == checks
    assert all(advice in detail for detail in failed.values())


def test_the_archive_is_left_alone_once_it_asks_for_a_pause(web, doctor):
    doctor({"/cdx/": Answer(status=503, headers={"Retry-After": "600"})})
    assert len(web.at_archive()) == 1


def test_replay_is_tried_without_the_index(doctor):
    nearest = redirect(f"/web/20250601000000id_/https://{HOST}/robots.txt", 302)
    assert list(doctor({"/cdx/": b"[]", "/web/": nearest})) == ["index"]


def test_offline_nothing_vouches_for_the_clock(doctor):
    failed = doctor({"/": Raw()})
    assert list(failed) == [*SERVICES, "clock"]
    assert all("HTTPS_PROXY" in failed[check] for check in SERVICES)


def test_an_outlet_that_answers_only_over_http_is_a_fault(web, doctor):
    web.bad_certificates.add(HOST)
    assert "REQUESTS_CA_BUNDLE" in doctor()["outlet"]


def test_the_machines_own_faults(doctor, web, monkeypatch, tmp_path):
    web.clock_error = timedelta(days=-3)
    true_time = clock.now
    monkeypatch.setattr(clock, "now", lambda: true_time() + timedelta(days=3))
    monkeypatch.setenv("PULSE_CONTACT_URL", "http://localhost:8501/")
    (tmp_path / "store").write_text("a file in the folder's place")
    failed = doctor()
    assert "3.0 days ahead" in failed["clock"]
    assert "PULSE_CONTACT_URL" in failed["contact_url"]
    assert "PULSE_DATA_DIR" in failed["disk"]


def test_a_full_disk_as_people_read_it(doctor, cli, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=3_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    rows = cli("doctor").stdout.splitlines()
    assert rows[0].startswith("ok     site_list")
    assert rows[-1].startswith("FAILED disk") and "has 3 MB free" in rows[-1]
