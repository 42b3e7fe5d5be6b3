"""One outlet's evidence as HTML, for both the Evidence page and its permalink."""

import shlex
from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from pipeline.archives import cdx, wayback
from pipeline.model import clock
from pipeline.model.agents import CRAWLER
from pipeline.model.settings import Settings
from pipeline.model.tables import HIDING, Change, Outlet, Version
from pipeline.net.robots_file import robots_url
from pipeline.web import html
from pipeline.web.capture_chart import capture_chart
from pipeline.web.lines import Shown, difference, marked_file
from pipeline.web.view import View
from pipeline.wording import labels, sentences


class Ends(NamedTuple):
    """The two copies between which something began."""

    without: Version | None
    first: Version | None
    diff: Shown | None


def diff_of(view: View, before: str | None, after: str | None) -> Shown | None:
    old, new = view.body(before), view.body(after)
    return None if old is None or new is None else difference(old, new)


def anchor(change: Change) -> str:
    return f"change-{change.at:%Y%m%dT%H%M%S}-{change.kind}"


def _ends(view: View, versions: list[Version], by: datetime | None) -> Ends | None:
    position = next((at for at, version in enumerate(versions) if version.first_at == by), None)
    if position is None:
        return None
    without, first = versions[position - 1] if position else None, versions[position]
    return Ends(without, first, diff_of(view, without.sha256, first.sha256) if without else None)


def citation(outlet: Outlet, base: str, fictional: bool) -> str | None:
    if outlet.robots_fetched_at is None:
        return None
    return (
        f"ia-blackout-pulse{' (fictional demo)' if fictional else ''}, robots.txt of {outlet.name} ({outlet.domain}), "
        f"fetched {clock.iso(outlet.robots_fetched_at)}, {base}/api/robots/{outlet.robots_sha256}"
    )


def _report(outlet: Outlet) -> str:
    return (
        f"Outlet: {outlet.domain}\n"
        f"Status shown: {outlet.robots_status}\n"
        f"SHA-256: {outlet.robots_sha256 or 'none'}\n"
        f"To check again: ia-blackout-pulse refresh --only {outlet.robots_sha256 or outlet.domain}\n\n"
        "What is wrong:\n"
    )


def _report_link(outlet: Outlet, issues_url: str | None) -> str | None:
    if issues_url is None:
        return None
    address, _, query = issues_url.partition("?")
    form = f"{address.rstrip('/')}/new" if address.rstrip("/").endswith("/issues") else address
    prefilled = urlencode({"title": f"Verdict for {outlet.domain}", "body": _report(outlet)})
    return f"{form}?{query}&{prefilled}" if query else f"{form}?{prefilled}"


def _curl(outlet: Outlet, agent: str) -> str:
    return f"curl -sL --compressed -A {shlex.quote(agent)} {shlex.quote(robots_url(outlet.host))}"


def evidence(view: View, outlet: Outlet, settings: Settings, base: str, root: str) -> Markup:
    """`base` is the site's whole address, for citing. `root` is the way to it from this page, for links."""
    verdict, body, versions = outlet.verdict, view.body(outlet.robots_sha256), view.versions(outlet.domain)
    stamp = cdx.stamp(outlet.last_snapshot_at) if outlet.last_snapshot_at else "*"
    crawler_differs = outlet.crawler_blocked_by != outlet.blackout_by
    return html.render(
        "evidence.html",
        outlet=outlet,
        root=root,
        file=None if body is None else marked_file(body, verdict),
        began=_ends(view, versions, outlet.blackout_by),
        crawler_began=_ends(view, versions, outlet.crawler_blocked_by) if crawler_differs else None,
        versions=versions[::-1],
        changes=[(anchor(change), change) for change in reversed(view.changes(outlet.domain))],
        captures=capture_chart(outlet),
        hidden=outlet.archive_access in HIDING,
        snapshot_link=f"{wayback.REPLAY}/{stamp}/https://{outlet.host}/",
        citation=citation(outlet, base, view.fictional),
        base=base,
        live_url=robots_url(outlet.host),
        curl=f"{_curl(outlet, settings.user_agent)} | shasum -a 256\n{_curl(outlet, CRAWLER)}",
        report=_report(outlet),
        report_link=_report_link(outlet, settings.issues_url),
        contact_url=settings.contact_url,
    )


def permalink_page(view: View, outlet: Outlet, settings: Settings, base: str, notice: str | None) -> Markup:
    summary = (f"{outlet.name} {sentences.finding(outlet)}.", *sentences.details(outlet))
    return html.render(
        "outlet.html",
        outlet=outlet,
        base=base,
        fictional=view.fictional,
        notice=notice,
        stylesheet=html.stylesheet(),
        summary=" ".join((labels.FICTIONAL, *summary) if view.fictional else summary),
        evidence=evidence(view, outlet, settings, base, "../"),
    )
