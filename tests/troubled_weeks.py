"""Random weeks of faults on the fake web, beside a store that never meets one. The benchmarks run a year of them."""

import contextlib
import random
from datetime import timedelta

from backports import zstd

from pipeline.model import clock
from pipeline.model.settings import load_settings
from pipeline.robots.verdict import judge
from pipeline.roster import site_list
from pipeline.run.clock_check import WrongClock
from pipeline.run.refresh import refresh
from pipeline.store.folder import Store
from pipeline.upkeep import roster_edits
from tests.fakeweb import (
    BLOCKED,
    BOT_BLOCK,
    CDN_BLOCK,
    GENERAL,
    LOGIN_PAGE,
    OLD_NAME_ONLY,
    STORIES,
    Answer,
    Raw,
    redirect,
    too_many,
)

FILES = (GENERAL, BLOCKED, OLD_NAME_ONLY, STORIES)
DATES = ("blackout_after", "blackout_by", "blackout_start_method", "crawler_blocked_after", "crawler_blocked_by")
COMPARED = ("robots_status", "blackout", "blackout_agents", "moved_to", "robots_sha256", *DATES)
HOUR = timedelta(hours=1)


def _is_probe(request):
    return request.target == "/robots.txt"


def _parked(_web, request):
    if request.host == "parking.example":
        return b"User-agent: *\nDisallow: /\n"
    return redirect("https://parking.example/robots.txt") if request.host.endswith(("0.example", "1.example")) else None


def _awkward(web, request):
    if _is_probe(request) and "Cookie" not in request.headers:
        return Answer(status=302, headers={"Location": "/robots.txt", "Set-Cookie": "seen=1"})
    return _is_probe(request) and Answer(zstd.compress(web.robots[request.host]), headers={"Content-Encoding": "zstd"})


def _blank(_web, request):
    return (Answer(b""), CDN_BLOCK, CDN_BLOCK + LOGIN_PAGE)[int(request.host[7]) % 3] if _is_probe(request) else None


TROUBLES = {
    "bot block": lambda _, request: request.door == "replay" and BOT_BLOCK,
    "throttle": lambda web, request: request in web.at_archive()[2:6] and Raw(),
    "ration": lambda web, request: request.door == "index" and len(web.at("index")) > 3 and too_many(),
    "failing index": lambda _, request: request.door == "index" and Answer(status=502),
    "empty index": lambda _, request: {"index": b"[]", "items": b"{}"}.get(request.door),
    "no replay": lambda _, request: request.door in ("replay", "items") and Answer(status=404),
    "blank": _blank,
    "parked": _parked,
    "awkward": _awkward,
    "proxy login": lambda *_: LOGIN_PAGE,
    "only the Archive": lambda _, request: not request.door and Raw(),
    "wrong clock": lambda *_: None,
}


class World:
    def __init__(self, web, folder, skip, seed):
        """`skip` moves the product's clock."""
        self.web, self.skip, self.chance = web, skip, random.Random(seed)
        self.history = {domain: [] for domain in web.add_outlets(6)}
        for domain in self.history:
            self._edit(domain, GENERAL, days_ago=300)
            self._edit(domain, self.chance.choice(FILES), days_ago=self.chance.randint(20, 200))
        web.excluded.add("paper005.example")
        self.troubled, self.calm = Store(folder / "troubled"), Store(folder / "calm")
        for store in (self.troubled, self.calm):
            store.create()
            roster_edits.set_list(store, "site_list", site_list.parse(web.listed()))

    def _edit(self, domain, body, days_ago):
        """The witnesses have a copy from just before the edit, and one from just after."""
        at = clock.now().replace(microsecond=0) - timedelta(days=days_ago)
        history = self.history[domain]
        history += [(at - HOUR, history[-1][1]), (at, body)] if history else [(at, body)]
        self.web.robots[domain] = body
        self.web.past[domain] = self.web.items[domain.split(".")[0]] = history

    def _agents_at(self, domain, moment):
        return judge([body for at, body in self.history[domain] if at <= moment][-1]).blackout_agents

    def _troubled_week(self, name):
        self.web.heal()
        self.web.intercept = lambda request: TROUBLES[name](self.web, request) or None
        days = 365 if name == "wrong clock" else 0
        self.skip(days=days)
        self.web.clock_error = timedelta(days=-days)
        with contextlib.suppress(WrongClock):
            refresh(self.troubled, load_settings())
        self.skip(days=7 - days)
        self.web.clock_error = timedelta()

    def _is_true(self, change, was_ever_parked):
        before, after = (self._agents_at(change.domain, at) for at in (change.before_at, change.at))
        files = {body for at, body in self.history[change.domain] if at <= change.at}
        return {
            "blackout_began": not before and bool(after),
            "blackout_lifted": bool(before) and not after,
            "crawler_blocked": "archive.org_bot" in set(after) - set(before),
            "crawler_unblocked": "archive.org_bot" in set(before) - set(after),
            "status_changed": before != after and len(files) > 1,
            "moved": was_ever_parked and change.domain.endswith(("0.example", "1.example")),
        }.get(change.kind, False)

    def faults_after(self, troubles, was_ever_parked):
        """Takes it through one troubled week for each name and then a healthy one, and lists what is then wrong."""
        for domain in self.chance.sample(list(self.history), 2):
            self._edit(domain, self.chance.choice(FILES), days_ago=self.chance.uniform(1, 5) // 1)
        for name in troubles:
            self._troubled_week(name)
        self.web.heal()
        tables, expected = (refresh(store, load_settings()).tables for store in (self.troubled, self.calm))
        self.skip(days=7)
        faults = [f"false: {change}" for change in tables.changes if not self._is_true(change, was_ever_parked)]
        for got, wanted in zip(tables.outlets, expected.outlets, strict=True):
            faults += [f"{got.domain}: {name}" for name in COMPARED if getattr(got, name) != getattr(wanted, name)]
        return [f"after {troubles}: {fault}" for fault in faults]


def faults_in(web, folder, skip, seed, weeks, most_in_a_row=3):
    """Every trouble comes once before any comes again. Two blank weeks are believed, so a healthy one comes between."""
    world, waiting, met, faults = World(web, folder, skip, seed), [], set(), []
    while weeks > 0:
        waiting = waiting or world.chance.sample(list(TROUBLES), len(TROUBLES))
        troubles = [waiting.pop() for _ in range(min(world.chance.randint(1, most_in_a_row), len(waiting)))]
        # An empty answer that comes twice is next asked for in a month.
        if {"empty index", "no replay"} <= set(troubles):
            waiting.append(troubles.pop(troubles.index("no replay")))
        met.update(troubles)
        faults += world.faults_after(troubles, "parked" in met)
        weeks -= len(troubles) + 1
    return faults, met
