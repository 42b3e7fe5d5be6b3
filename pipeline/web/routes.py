"""The read-only routes on the dashboard's port. None of them makes a request."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from pipeline.figures.filters import Filters
from pipeline.model import clock
from pipeline.model.addresses import domain_of
from pipeline.model.errors import InputError, StoreError
from pipeline.model.tables import EXPORTED, Outlet
from pipeline.web import exports, server
from pipeline.web.card import card
from pipeline.web.datapackage import datapackage
from pipeline.web.evidence import permalink_page
from pipeline.web.feed import atom
from pipeline.web.view import View

_OPEN_TO_ALL = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "ETag",
    "X-Content-Type-Options": "nosniff",
    # Other people's files are served from this origin, and nothing here needs a script.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data: 'self'",
}
_PREFLIGHT = {"Access-Control-Allow-Methods": "GET, HEAD", "Access-Control-Allow-Headers": "*"}

Handler = Callable[[Request, View], Response]


class NotFound(Exception):
    pass


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _base(request: Request) -> str:
    return (server.current().settings.public_url or str(request.base_url)).rstrip("/")


def _outlet(request: Request, among: dict[str, Outlet]) -> Outlet:
    typed = request.path_params["domain"]
    if outlet := among.get(typed) or among.get(domain_of(typed.strip().lower())):
        return outlet
    raise NotFound("no such outlet is tracked")


def _unless_unchanged(request: Request, tag: str, respond: Callable[[], Response]) -> Response:
    """Weak, as the server may compress the body."""
    known = {known.strip().removeprefix("W/") for known in request.headers.get("If-None-Match", "").split(",")}
    response = Response(status_code=304) if known & {f'"{tag}"', "*"} else respond()
    response.headers["ETag"] = f'W/"{tag}"'
    response.headers.setdefault("Cache-Control", "no-cache")
    return response


def _fresh(request: Request, view: View, respond: Callable[[], Response], also: object = None) -> Response:
    """For what changes only when the tables do."""
    facts = f"{view.tables.generated_at} {request.scope['path']} {request.scope['query_string']} {also}"
    return _unless_unchanged(request, hashlib.sha256(facts.encode(errors="replace")).hexdigest()[:24], respond)


def _refusal(request: Request, status: int, message: str) -> Response:
    if request.scope["path"].startswith("/outlet"):
        return PlainTextResponse(f"{message.capitalize()}.\n", status)
    return _json({"error": message}, status)


def _route(path: str, handler: Handler) -> Route:
    @wraps(handler)
    def endpoint(request: Request) -> Response:
        if request.method == "OPTIONS":
            return Response(status_code=204, headers=_OPEN_TO_ALL | _PREFLIGHT)
        try:
            response = handler(request, server.current().view())
        except NotFound as error:
            response = _refusal(request, 404, str(error))
        except InputError as error:
            response = _refusal(request, 400, str(error))
        except StoreError as error:
            response = _refusal(request, 503, error.public)
        response.headers.update(_OPEN_TO_ALL)
        return response

    return Route(path, endpoint, methods=["GET", "OPTIONS"])


def healthz(_request: Request) -> Response:
    """200 for as long as the server answers. A monitor reads `stale`."""
    try:
        health = server.current().health()
    except StoreError as error:
        state: dict[str, Any] = {"status": error.public, "last_good_run": None, "next_run": None, "stale": True}
    else:
        state = {
            "status": "damaged" if health.damaged else "ok",
            "last_good_run": health.last_good_run and clock.iso(health.last_good_run),
            "next_run": health.next_run and clock.iso(health.next_run),
            "stale": health.stale,
            "running": health.progress and asdict(health.progress),
        }
    response = _json({"running": None} | state | {"fictional": server.current().store.fictional})
    response.headers.update(_OPEN_TO_ALL | {"Cache-Control": "no-store"})
    return response


def outlet_page(request: Request, view: View) -> Response:
    outlet, settings = _outlet(request, view.ever_listed), server.current().settings
    notice = " ".join(view.warnings)
    return _fresh(
        request,
        view,
        lambda: HTMLResponse(permalink_page(view, outlet, settings, _base(request), notice)),
        notice,
    )


def outlet_with_slash(request: Request, view: View) -> Response:
    return RedirectResponse(f"../{_outlet(request, view.ever_listed).domain}", 308)


def outlet_card(request: Request, view: View) -> Response:
    outlet = _outlet(request, view.ever_listed)
    return _fresh(request, view, lambda: Response(card(outlet, view.fictional), media_type="image/png"))


def table(request: Request, view: View) -> Response:
    name, _, form = request.path_params["file"].partition(".")
    if name not in EXPORTED or form not in exports.MEDIA_TYPES:
        raise NotFound("no such route: /datapackage.json lists the tables")
    filters = Filters.parse(request.query_params.multi_items(), view.owners)
    pieces = exports.export(form, EXPORTED[name], exports.rows_of(view, name, filters), view)
    return _fresh(request, view, lambda: StreamingResponse(pieces, media_type=exports.MEDIA_TYPES[form]))


def one_outlet(request: Request, view: View) -> Response:
    pieces = exports.export("json", Outlet, [[_outlet(request, view.listed)]], view)
    return _fresh(request, view, lambda: Response(b"".join(pieces), media_type="application/json"))


def robots_file(request: Request, view: View) -> Response:
    sha256 = request.path_params["sha256"].lower()
    body = view.body(sha256)
    if body is None:
        raise NotFound("no file with that SHA-256 is stored")
    forever = {"Cache-Control": "public, max-age=31536000, immutable"}
    return _unless_unchanged(request, sha256, lambda: PlainTextResponse(body, headers=forever))


def feed(request: Request, view: View) -> Response:
    def respond() -> Response:
        base = _base(request)
        return Response(view.remember(("feed", base), lambda: atom(view, base)), media_type="application/atom+xml")

    return _fresh(request, view, respond)


def package(request: Request, view: View) -> Response:
    return _fresh(request, view, lambda: _json(datapackage(view, _base(request))))


def unknown(_request: Request, _view: View) -> Response:
    raise NotFound("no such route")


ROUTES = [
    Route("/healthz", healthz),
    _route("/outlet/{domain}", outlet_page),
    _route("/outlet/{domain}/", outlet_with_slash),
    _route("/outlet/{domain}/card.png", outlet_card),
    _route("/api/outlets/{domain}", one_outlet),
    _route("/api/robots/{sha256}", robots_file),
    _route("/api/{file}", table),
    _route("/feed.xml", feed),
    _route("/datapackage.json", package),
    # Else Streamlit would answer these with 200 and the app.
    *(_route(path, unknown) for path in ("/api", "/api/{rest:path}", "/outlet", "/outlet/{rest:path}")),
]
