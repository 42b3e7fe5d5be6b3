"""The routes that people and feed readers open: permalinks, their cards, and the feed."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pipeline.web import server
from pipeline.web.card import card
from pipeline.web.evidence import permalink_page
from pipeline.web.feed import atom
from pipeline.web.routing import NotFound, base_url, outlet_named, route, until_republished
from pipeline.web.view import View


def outlet_page(request: Request, view: View) -> Response:
    outlet, settings = outlet_named(request, view.ever_listed), server.current().settings
    notice = " ".join(view.warnings)
    return until_republished(
        request,
        view,
        lambda: HTMLResponse(permalink_page(view, outlet, settings, base_url(request), notice)),
        notice,
    )


def outlet_with_slash(request: Request, view: View) -> Response:
    return RedirectResponse(f"../{outlet_named(request, view.ever_listed).domain}", 308)


def outlet_card(request: Request, view: View) -> Response:
    outlet = outlet_named(request, view.ever_listed)
    return until_republished(request, view, lambda: Response(card(outlet, view.fictional), media_type="image/png"))


def feed(request: Request, view: View) -> Response:
    def respond() -> Response:
        base = base_url(request)
        return Response(view.remember(("feed", base), lambda: atom(view, base)), media_type="application/atom+xml")

    return until_republished(request, view, respond)


def unknown(_request: Request, _view: View) -> Response:
    raise NotFound("no such route")


ROUTES = [
    route("/outlet/{domain}", outlet_page),
    route("/outlet/{domain}/", outlet_with_slash),
    route("/outlet/{domain}/card.png", outlet_card),
    route("/feed.xml", feed),
    *(route(path, unknown) for path in ("/outlet", "/outlet/{rest:path}")),  # else Streamlit would answer 200
]
