"""An outlet's own robots.txt."""

from pipeline.robots.parse import MAX_BYTES
from pipeline.robots.verdict import why_no_file
from pipeline.sources.http import REDIRECTS, Client, Reply

_BY_STATUS = {404: "no_robots_file", 410: "no_robots_file", 401: "refused", 403: "refused", 429: "refused"}


def robots_url(host: str) -> str:
    return f"https://{host}/robots.txt"


def fetch(client: Client, host: str) -> Reply:
    return client.get(robots_url(host), MAX_BYTES)


def failure_reason(reply: Reply) -> str | None:
    """None when the reply is a robots.txt. Only a 200 can be one, and its body decides."""
    if reply.status in (None, 200):
        return reply.failure or why_no_file(reply.body)
    if reply.status in REDIRECTS:
        return reply.failure or "bad_redirect"
    return _BY_STATUS.get(reply.status or 0, "http_error")
