"""Sending a request, following its redirects, and taking in the response."""

from __future__ import annotations

import io
import os
import re
import socket
import ssl
import urllib.request
import weakref
from contextlib import ExitStack
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

from interp.builtins.files.failures import attempt
from interp.builtins.network.bodies import request_content
from interp.builtins.network.progress import shown
from interp.builtins.network.uris import without_user_info
from interp.builtins.vectors.bulk import plain_values
from interp.framework.host import Host
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.vectors import Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

MAX_REDIRECTS = 20
MAX_BODY = 1 << 30
"""Of a response that is kept in memory, after decompression."""

_MAX_ERROR_BODY = 1 << 16
_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
# Any other header may be a credential, whatever it is called, and so stays with the origin that it was meant for.
_PUBLIC_HEADERS = frozenset(
    "accept accept-encoding accept-language content-length content-type host range transfer-encoding user-agent".split()
)
_BOUNDED_CODINGS = (["gzip"], ["deflate"])  # one read expands about a thousandfold at most
_CODINGS = frozenset({"gzip", "deflate", "br", "zstd", "compress"})


class _Clients:
    """A world's clients, kept so that connections are reused. There is one for each setting that shapes it."""

    def __init__(self) -> None:
        self._clients: dict[object, httpx.Client] = {}

    def get(self, proxy: str | bool) -> httpx.Client:
        trusted = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
        # A forked child must not share its parent's sockets.
        key = proxy, trusted, tuple(urllib.request.getproxies().items()), os.getpid()
        if key not in self._clients:
            client = self._clients[key] = httpx.Client(
                verify=_trusted_certificates(),
                proxy=proxy if isinstance(proxy, str) else None,
                trust_env=proxy is True,
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),  # requests do not affect each other
                headers={"User-Agent": "interp"},
            )
            weakref.finalize(self, client.close)
        return self._clients[key]


def _trusted_certificates() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise OSError(f"the certificates in SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error}") from None


@builtin
def send(
    world: World,
    method: str,
    url: str,
    headers: Vector,
    body: object,
    seconds: int | float,
    follow_redirects: bool,
    proxy: str | bool,
    sink: object,
) -> object:
    """Gives the status code, the final URL, the headers as names and values in turn, and the body.

    `headers` has the same form. `proxy` is a URL, or whether to use the system's. If there is a `sink`, a successful
    response is written to it and not kept.
    """
    with ExitStack() as cleanup:
        try:
            client = world.shared(_Clients, _Clients).get(proxy)
            given = _checked_headers(headers)
            given.setdefault("Accept-Encoding", "gzip" if sink is None else "identity")
            content = request_content(body, given, cleanup)
            request = client.build_request(_checked_method(method), url, headers=given, timeout=seconds, **content)
            response = Host.on_own_stack(lambda: _follow(client, request, follow_redirects))  # a greenlet may switch
            cleanup.callback(response.close)
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
            return _unanswered(world, error, url, seconds)
        try:
            data = Host.on_own_stack(lambda: _receive(world, response, sink))
        except httpx.HTTPError as error:
            uri = world.atom("Network.URI.URI.Value", url, "")
            return world.error("Network.HTTP.HTTP_Error.HTTP_Error.IO_Error", uri, _reason(error, seconds))
    if type(data) is DataflowError:
        return data
    received = [text.decode(response.headers.encoding) for header in response.headers.raw for text in header]
    return vector_of([response.status_code, str(response.url), vector_of(received), data])


def _checked_method(method: str) -> str:
    if not _TOKEN.fullmatch(method):
        raise ValueError(f"{method!r} cannot be the name of a method")
    return method


def _checked_headers(headers: Vector) -> httpx.Headers:
    """The messages leave out the values, which may be secret."""
    texts = plain_values(headers)[0]
    pairs = list(zip(texts[::2], texts[1::2], strict=True))
    for name, value in pairs:
        if not _TOKEN.fullmatch(name):
            raise ValueError(f"{name!r} cannot be the name of a header")
        if _CONTROL.search(value):
            raise ValueError(f"the value of the header {name} has a line break or another control character")
        if name.lower() in ("content-length", "transfer-encoding"):
            raise ValueError(f"the header {name} follows from the body, and cannot be given")
    return httpx.Headers([(name, value.strip(" \t")) for name, value in pairs], encoding="utf-8")


def _follow(client: httpx.Client, request: httpx.Request, follow_redirects: bool) -> httpx.Response:
    for _ in range(MAX_REDIRECTS + 1):
        if request.url.scheme not in ("http", "https") or not request.url.host:
            raise ValueError("only a URL that starts with http:// or https:// and names a host can be requested")
        if not 0 <= (request.url.port or 0) < 1 << 16:
            raise ValueError(f"{request.url.port} is not a port")
        response = _exchange(client, request)
        if not follow_redirects or response.next_request is None:
            return response
        response.close()
        request = _redirected(request, response.next_request)
    raise httpx.TooManyRedirects(f"it was redirected more than {MAX_REDIRECTS} times")


def _exchange(client: httpx.Client, request: httpx.Request) -> httpx.Response:
    """A server may close an idle connection just as it is reused, so a request that changes nothing gets two tries."""
    try:
        return client.send(request, stream=True)
    except (httpx.RemoteProtocolError, httpx.ReadError):
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            raise
    return client.send(request, stream=True)


def _redirected(old: httpx.Request, new: httpx.Request) -> httpx.Request:
    source, target = old.url, new.url
    if target.scheme not in ("https", source.scheme):
        raise httpx.UnsupportedProtocol(f"it was redirected from {source.scheme} to {without_user_info(str(target))}")
    is_upgrade = source.scheme != target.scheme and source.port is None
    if (source.host, source.port) != (target.host, target.port) or not (source.scheme == target.scheme or is_upgrade):
        for name in set(new.headers) - _PUBLIC_HEADERS:
            del new.headers[name]
    elif "Cookie" in old.headers:  # httpx expects its jar to supply it again
        new.headers["Cookie"] = old.headers["Cookie"]
    return new


def _receive(world: World, response: httpx.Response, sink: Any) -> Any:
    """The body, or else the `File_Error` of the sink. The body of a failure is cut short, not refused."""
    is_failure = not response.is_success
    limit = _MAX_ERROR_BODY if is_failure and sink is not None else MAX_BODY
    too_large = f"the response is over {MAX_BODY >> 20} MB, so it must be saved with `Data.download`"
    length = response.headers.get("Content-Length", "")
    expected = int(length) if length.isdecimal() and response.request.method != "HEAD" else None
    if sink is None and (expected or 0) > limit:
        raise httpx.ReadError(too_large)
    kept = io.BytesIO()
    with shown(response.url.path.rpartition("/")[2] or response.url.host, expected) as advance:
        for chunk in _chunks(response):
            advance(response.num_bytes_downloaded)
            if sink is not None and not is_failure:
                if (failure := attempt(world, sink.path, sink.write, chunk)) is not None:
                    return failure
            elif kept.write(chunk) and kept.tell() > limit:
                if is_failure:
                    break
                raise httpx.ReadError(too_large)
    return kept.getvalue()


def _chunks(response: httpx.Response) -> Iterator[bytes]:
    named = [coding.strip().lower() for coding in response.headers.get_list("Content-Encoding", split_commas=True)]
    codings = [coding for coding in named if coding in _CODINGS]
    if codings and codings not in _BOUNDED_CODINGS:
        raise httpx.DecodingError(f"the response is compressed as {', '.join(codings)}, and only gzip can be read")
    return response.iter_bytes()


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _reason(error: Exception, seconds: float) -> str:
    if isinstance(error, httpx.TimeoutException):
        return f"the server was silent for {seconds:g} s"
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"the server's certificate is not trusted: {cause.verify_message}"
    return str(error).rstrip(".") or type(error).__name__


def _unanswered(world: World, error: Exception, url: str, seconds: float) -> DataflowError:
    """As in Enso, a URL that leads nowhere is an illegal argument."""
    request = f"The request for {without_user_info(url) or 'an empty URL'}"
    if any(isinstance(cause, socket.gaierror) for cause in _causes(error)):
        return world.illegal_argument(f"{request} failed: its host, or that of the proxy, is unknown.")
    if isinstance(error, ValueError | httpx.InvalidURL) and not isinstance(error, OSError):
        return world.illegal_argument(f"{request} cannot be made: {_reason(error, seconds)}.")
    message = f"{request} failed: {_reason(error, seconds)}."
    return world.error("Network.HTTP.Request_Error.Error", type(error).__name__, message)
