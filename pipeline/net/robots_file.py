"""An outlet's own robots.txt."""

from pipeline.model.terms import Failure
from pipeline.net.client import REDIRECTS, Client, Reply
from pipeline.robots.parse import MAX_BYTES
from pipeline.robots.verdict import why_no_file

_BY_STATUS = {
    404: Failure.NO_ROBOTS_FILE,
    410: Failure.NO_ROBOTS_FILE,
    401: Failure.REFUSED,
    403: Failure.REFUSED,
    429: Failure.REFUSED,
}


def robots_url(host: str) -> str:
    return f"https://{host}/robots.txt"


def fetch(client: Client, host: str) -> Reply:
    return client.get(robots_url(host), MAX_BYTES)


def failure_reason(reply: Reply) -> Failure | None:
    """None when the reply is a robots.txt. Only a 200 can be one, and its body decides."""
    if reply.status in (None, 200):
        return reply.failure or why_no_file(reply.body)
    if reply.status in REDIRECTS:
        return reply.failure or Failure.BAD_REDIRECT
    return _BY_STATUS.get(reply.status or 0, Failure.HTTP_ERROR)
