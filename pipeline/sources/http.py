"""The one HTTP client: one deadline for the whole request, a cap on the body, and no retries."""

import gzip
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

import requests
from requests.utils import get_environ_proxies
from urllib3.util import parse_url

from pipeline.addresses import may_be_public, read_url
from pipeline.errors import InputError, PulseError
from pipeline.settings import Settings
from pipeline.sources.connections import GuardedAdapter, PrivateAddress, Wire, current

MAX_REDIRECTS = 5
REDIRECTS = frozenset({301, 302, 303, 307, 308})
_CHUNK = 64 * 1024
_ERROR_BODY_BYTES = 256 * 1024  # enough to tell the Archive's refusals apart


@dataclass(frozen=True, slots=True)
class Reply:
    url: str  # after redirects
    status: int | None = None  # None when no HTTP reply came at all
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    failure: str | None = None  # timeout, connection, tls, bad_redirect or too_large

    @property
    def ok(self) -> bool:
        return self.status == 200 and not self.failure

    @property
    def problem(self) -> str:
        return self.failure or f"HTTP {self.status}"


def redirect_target(reply: Reply) -> str | None:
    """Where a redirect leads, if that is http or https on what may be a public address."""
    try:
        # http.client reads headers as Latin-1, and servers send UTF-8.
        location = reply.headers["Location"].encode("latin-1").decode("utf-8", "replace")
        target = urljoin(reply.url, location.strip())
        if not target.lower().startswith(("http://", "https://")):
            return None
        url = read_url(target)
    except (KeyError, ValueError, InputError):
        return None
    return url._replace(fragment=None).url if may_be_public(url.host or "") else None


def _reason(error: BaseException) -> str:
    causes: list[BaseException | None] = [error]
    while (last := causes[-1]) and len(causes) < 8:
        causes.append(last.__cause__ or last.__context__)
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return "timeout"
    return "tls" if isinstance(error, requests.exceptions.SSLError) else "connection"


def _read(response: requests.Response, limit: int) -> bytes:
    """At most a chunk past `limit`, after decompression."""
    stream = response.raw
    # urllib3 takes a gzip stream that stops early for a whole one, and half a file can give a wrong verdict.
    if response.headers.get("Content-Encoding", "").lower() == "gzip":
        stream = gzip.GzipFile(fileobj=stream)
    else:
        stream.decode_content = True
    body = bytearray()
    while len(body) <= limit and (chunk := stream.read(_CHUNK)):
        body += chunk
    return bytes(body)


class _Exchange(threading.Thread):
    """One request, redirects included. It has a thread of its own, since nothing can interrupt a name look-up."""

    def __init__(self, client: "Client", url: str, limit: int, timeout: float, follow: bool) -> None:
        super().__init__(daemon=True)
        self.client, self.limit, self.timeout, self.follow = client, limit, timeout, follow
        self.reply = Reply(url)  # as much as is known so far
        self.wire = Wire()
        self.error: PulseError | None = None

    def finish(self) -> Reply:
        self.start()
        self.join(self.timeout)
        if self.is_alive():
            # Taken before the cut, which would make an unfinished body look whole.
            reply = replace(self.reply, body=b"", failure="timeout")
            self.wire.cut()
            return reply
        if self.error:
            raise self.error
        return self.reply

    def run(self) -> None:
        current.wire = self.wire
        try:
            self._follow_redirects()
        except PrivateAddress:
            self.reply = replace(self.reply, failure="bad_redirect" if self.reply.status else "connection")
        except PulseError as error:
            self.error = error
        except Exception as error:  # a broken server can make any layer raise, and must harm no other outlet
            self.reply = replace(self.reply, failure=_reason(error))
        finally:
            self.wire.release()

    def _follow_redirects(self) -> None:
        url: str | None = self.reply.url
        for _ in range(MAX_REDIRECTS + 1):
            if url is None:
                break
            self._send(url)
            if not self.follow or self.reply.status not in REDIRECTS:
                return
            url = redirect_target(self.reply)
        self.reply = replace(self.reply, failure="bad_redirect")

    def _send(self, url: str) -> None:
        if not may_be_public(parse_url(url).host or ""):
            raise PrivateAddress(url)
        # No Session: it would keep cookies, send .netrc passwords, and read a redirect's body without limit.
        request = requests.Request("GET", url, headers=self.client.headers).prepare()
        proxies = get_environ_proxies(url)
        with self.client.adapter.send(request, stream=True, timeout=self.timeout, proxies=proxies) as response:
            self.reply = Reply(url, response.status_code, response.headers)
            if response.status_code == 200:
                body = _read(response, self.limit)
                too_large = len(body) > self.limit
                self.reply = replace(self.reply, failure="too_large") if too_large else replace(self.reply, body=body)
            elif response.status_code not in REDIRECTS:
                self.reply = replace(self.reply, body=_read(response, _ERROR_BODY_BYTES))
            self.wire.release()


class Client:
    def __init__(self, settings: Settings) -> None:
        self._timeout = settings.timeout
        # Hears of each request: when it started, on the monotonic clock, and whether any reply came.
        self.listener: Callable[[float, bool], None] | None = None
        self.headers = {"User-Agent": settings.user_agent, "Accept": "*/*", "Accept-Encoding": "gzip"}
        self.adapter = GuardedAdapter()

    def get(self, url: str, limit: int, *, patience: float = 1, follow: bool = True) -> Reply:
        """Never raises for what a server does. `limit` is in bytes, and `patience` multiplies the timeout."""
        started = time.monotonic()
        reply = _Exchange(self, url, limit, self._timeout * patience, follow).finish()
        if self.listener:
            self.listener(started, reply.status is not None)
        return reply

    def close(self) -> None:
        self.adapter.close()
