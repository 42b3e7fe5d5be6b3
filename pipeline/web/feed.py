"""The changes as an Atom feed."""

import uuid
from xml.etree.ElementTree import Element, SubElement, tostring

from pipeline.model import clock
from pipeline.model.tables import Change
from pipeline.model.text import printable
from pipeline.web import html
from pipeline.web.evidence import anchor, diff_of
from pipeline.web.exports import LICENSE
from pipeline.web.lines import Shown
from pipeline.web.view import View
from pipeline.wording import labels
from pipeline.wording.changes import KINDS, what_changed

MOST_ENTRIES = 500  # more than the largest chain has outlets, so that one decision fits


def _id(*facts: str) -> str:
    """From the facts alone, so that neither a new address nor a rebuilt store makes old entries look new."""
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(("ia-blackout-pulse", *facts))).urn


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    child = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    child.text = printable(text)
    return child


def change_link(change: Change, base: str) -> str:
    return f"{base}/outlet/{change.domain}#{anchor(change)}"


def _add_entry(feed: Element, view: View, change: Change, base: str) -> None:
    entry, name, link = SubElement(feed, "entry"), view.name(change.domain), change_link(change, base)
    diff = diff_of(view, change.before_sha256, change.after_sha256)
    _add(entry, "id", _id(change.domain, KINDS[change.kind].id_name, change.at.isoformat()))
    _add(entry, "title", f"{'Fictional: ' if view.fictional else ''}{name} {what_changed(change)}", type="text")
    _add(entry, "updated", clock.iso(change.at))
    _add(entry, "link", href=link)
    _add(entry, "category", term=change.kind, label=KINDS[change.kind].label)
    _add(entry, "content", html.part("change", name, change, diff and Shown(diff.excerpt, None, 0), link), type="html")


def atom(view: View, base: str) -> bytes:
    changes = view.tables.changes[::-1][:MOST_ENTRIES]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _id("changes", "fictional" if view.fictional else "real"))
    _add(feed, "title", "IA Blackout Pulse: changes")
    _add(feed, "subtitle", labels.FICTIONAL if view.fictional else "What US news outlets ask of the Internet Archive.")
    _add(feed, "updated", clock.iso(changes[0].at if changes else view.tables.generated_at))
    _add(feed, "rights", LICENSE)
    _add(feed, "link", href=f"{base}/feed.xml", rel="self")
    _add(feed, "link", href=f"{base}/changes")
    _add(SubElement(feed, "author"), "name", "ia-blackout-pulse")
    for change in changes:
        _add_entry(feed, view, change, base)
    return bytes(tostring(feed, encoding="utf-8", xml_declaration=True))
