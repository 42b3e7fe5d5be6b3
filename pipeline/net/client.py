"""The one HTTP client: one deadline for the whole request, a cap on the body, and no retries."""

import json
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urljoin

import brotli  # type: ignore[import-untyped]
import requests
from requests.utils import get_environ_proxies
from urllib3.util import parse_url

from pipeline.model.addresses import may_be_public, read_url
from pipeline.model.errors import InputError, PulseError
from pipeline.model.settings import Settings
from pipeline.model.terms import Failure
from pipeline.net.connections import GuardedAdapter, HeldSocket, PrivateAddress, current

MAX_REDIRECTS = 5
REDIRECTS = frozenset({301, 302, 303, 307, 308})
_CHUNK = 64 * 1024
_GZIP_START = 0x1F
_ERROR_BODY_BYTES = 256 * 1024  # enough to tell the Archive's refusals apart


@dataclass(frozen=True, slots=True)
class Reply:
    url: str  # after redirects
    status: int | None = None  # None when no HTTP reply came at all
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    failure: Failure | None = None

    @property
    def ok(self) -> bool:
        return self.status == 200 and not self.failure

    @property
    def problem(self) -> str:
        return self.failure or f"HTTP {self.status}"

    def json(self) -> Any:
        """None unless it is a whole 200 with JSON in it."""
        try:
            return json.loads(self.body) if self.ok else None
        except (ValueError, RecursionError):
            return None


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


def _reason(error: BaseException) -> Failure:
    causes: list[BaseException | None] = [error]
    while (last := causes[-1]) and len(causes) < 8:
        causes.append(last.__cause__ or last.__context__)
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return Failure.TIMEOUT
    return Failure.TLS if isinstance(error, requests.exceptions.SSLError) else Failure.CONNECTION


def _inflated(chunks: Iterator[bytes], may_be_bare: bool) -> Iterator[bytes]:
    """gzip or zlib. Some servers send `deflate` bare, without zlib's header."""
    stream = None
    for chunk in chunks:
        while chunk:
            if stream is None or (stream.eof and chunk[0] == _GZIP_START):
                is_bare = may_be_bare and chunk[0] != _GZIP_START and chunk[0] & 0x0F != zlib.DEFLATED
                stream = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else zlib.MAX_WBITS | 32)
            elif stream.eof:
                return  # stray bytes after a whole stream, which browsers ignore too
            yield stream.decompress(chunk, _CHUNK)
            chunk = stream.unused_data if stream.eof else stream.unconsumed_tail
    if stream:
        yield stream.flush()
    if not (stream and stream.eof):
        raise EOFError


def _unbrotlied(chunks: Iterator[bytes]) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    for chunk in chunks:
        while piece := stream.process(chunk, output_buffer_limit=_CHUNK):
            yield piece
            chunk = b""
    if not stream.is_finished():
        raise EOFError


def _decoded(response: requests.Response) -> Iterator[bytes]:
    """Not left to urllib3: it takes a stream that stops early for a whole one, and half a file can mislead."""
    chunks = iter(lambda: response.raw.read(_CHUNK), b"")
    encoding = response.headers.get("Content-Encoding", "").rpartition(",")[2].strip().lower()
    if response.headers.get("Content-Length") == "0":
        return chunks
    if encoding in ("gzip", "x-gzip", "deflate"):
        return _inflated(chunks, may_be_bare=encoding == "deflate")
    return _unbrotlied(chunks) if encoding == "br" else chunks


def _read(response: requests.Response, limit: int) -> bytes:
    """Little more than `limit` at most, after decompression."""
    body = bytearray()
    for piece in _decoded(response):
        body += piece
        if len(body) > limit:
            break
    return bytes(body)


class _Exchange(threading.Thread):
    """One request, redirects included. It has a thread of its own, since nothing can interrupt a name look-up."""

    def __init__(self, client: "Client", url: str, limit: int, timeout: float, follow: bool) -> None:
        super().__init__(daemon=True)
        self.client, self.limit, self.timeout, self.follow = client, limit, timeout, follow
        self.reply = Reply(url)  # as much as is known so far
        self.held = HeldSocket()
        self.error: PulseError | None = None

    def finish(self) -> Reply:
        self.start()
        self.join(self.timeout)
        if self.is_alive():
            # Taken before the cut, which would make an unfinished body look whole.
            reply = replace(self.reply, body=b"", failure=Failure.TIMEOUT)
            self.held.cut()
            return reply
        if self.error:
            raise self.error
        return self.reply

    def run(self) -> None:
        current.held = self.held
        try:
            self._follow_redirects()
        except PrivateAddress:
            self.reply = replace(self.reply, failure=Failure.BAD_REDIRECT if self.reply.status else Failure.CONNECTION)
        except PulseError as error:
            self.error = error
        except Exception as error:  # a broken server can make any layer raise, and must harm no other outlet
            self.reply = replace(self.reply, failure=_reason(error))
        finally:
            self.held.release()

    def _follow_redirects(self) -> None:
        url: str | None = self.reply.url
        for _ in range(MAX_REDIRECTS + 1):
            if url is None:
                break
            self._send(url)
            if not self.follow or self.reply.status not in REDIRECTS:
                return
            url = redirect_target(self.reply)
        self.reply = replace(self.reply, failure=Failure.BAD_REDIRECT)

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
                self.reply = (
                    replace(self.reply, failure=Failure.TOO_LARGE) if too_large else replace(self.reply, body=body)
                )
            elif response.status_code not in REDIRECTS:
                self.reply = replace(self.reply, body=_read(response, _ERROR_BODY_BYTES))
            self.held.release()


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
