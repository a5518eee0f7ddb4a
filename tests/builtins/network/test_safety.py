"""Failures, limits, credentials and certificates."""

import gzip
import io
import socket
import sys
import threading
import tracemalloc

import pytest
import trustme

from interp.builtins.network import client, progress

SECRETS = '[Header.authorization_bearer "t", ["X-Api-Key", "k"], ["Cookie", "c"], Header.accept "a/b"]'
SEEN = '|> seen-> ["authorization", "x-api-key", "cookie", "accept"].map seen.get'


def test_credentials_stay_with_their_origin(site, start_site, show):
    other = start_site()
    site.serve("/near", status=302, location="/")
    site.serve("/far", status=302, location=other.url)
    with_password = site.url.replace("//", "//user:password@")
    assert show(
        f'Data.fetch (at "/near") headers={SECRETS} {SEEN}',
        f'Data.fetch (at "/far") headers={SECRETS} {SEEN}',
        f'["/near", "/far"].map (path-> Data.fetch "{with_password}"+path . contains_key "authorization")',
    ) == ["[Bearer t, k, c, a/b]", "[Nothing, Nothing, Nothing, a/b]", "[True, False]"]


def test_a_failure_names_its_cause_and_no_password(site, show):
    site.serve("/missing", b"No\n  such thing", status=404)
    site.serve("/loop", status=302, location="/loop")
    site.serve("/local", status=302, location="file:///a")
    site.serve("/short", b"abc", content_length=10)
    site.serve("/packed", gzip.compress(gzip.compress(b"a")), content_encoding="gzip, gzip")
    site.routes["/mute"] = lambda request: setattr(request, "close_connection", True)
    with_password = site.url.replace("//", "//user:password@")
    paths = "missing loop local short packed mute".split()
    missing, loop, local, short, packed, mute = show(*(f'Data.fetch "{with_password}/{p}"' for p in paths))
    assert missing == (
        "HTTP_Error: The request for SITE/missing failed with status 404 Not Found. The server said: No such thing"
    )
    assert loop == "Request_Error: The request for SITE/loop failed: it was redirected more than 20 times."
    assert local.startswith("Request_Error: The request for SITE/local failed: it was redirected from http to file:")
    assert short.startswith("HTTP_Error: The response from SITE/short could not be read: peer closed connection")
    assert packed.endswith("compressed as gzip, gzip, and only gzip can be read.")
    assert mute.startswith("Request_Error: The request for SITE/mute failed: Server disconnected")


def test_only_a_request_that_changes_nothing_is_repeated(site, show):
    site.routes["/"] = lambda request: setattr(request, "close_connection", True)
    show('Data.fetch (at "/")', 'Data.post (at "/")')
    assert [request.command for request in site.requests] == ["GET", "GET", "POST"]


def test_an_unknown_host(show, monkeypatch):
    def fail(*_):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert show('Data.fetch (at "/")') == [
        "Illegal_Argument: Illegal Argument: The request for SITE/ failed: its host, or that of the proxy, is unknown."
    ]


def test_a_silent_server_times_out(site, show):
    over = threading.Event()
    site.routes["/"] = lambda _: over.wait(30)
    lines = show("HTTP.new.timeout", 'HTTP.new (Duration.new milliseconds=50) . request (Request.get (at "/"))')
    over.set()
    assert lines == ["PT30S", "Request_Error: The request for SITE/ failed: the server was silent for 0.05 s."]


def test_certificates_are_checked(site, start_site, show, tmp_path, monkeypatch):
    authority = trustme.CA()
    for name in "127.0.0.1", "elsewhere.test":
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(tmp_path / name)
    secure, misnamed = start_site(tmp_path / "127.0.0.1"), start_site(tmp_path / "elsewhere.test")
    secure.serve("/down", status=302, location=site.url)
    assert "the server's certificate is not trusted" in show(f'Data.fetch "{secure.url}"')[0]
    authority.cert_pem.write_to_path(tmp_path / "authority")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority"))
    trusted, wrong_name, downgraded = show(
        f'Data.fetch "{secure.url}" . at "method"', f'Data.fetch "{misnamed.url}"', f'Data.fetch "{secure.url}/down"'
    )
    assert trusted == "GET"
    assert "not trusted: IP address mismatch" in wrong_name
    assert "redirected from https to SITE" in downgraded and not site.requests


@pytest.mark.parametrize("headers", [{}, {"content_length": None}, {"content_encoding": "gzip"}])
def test_a_response_over_the_limit_can_only_be_downloaded(site, show, monkeypatch, headers):
    monkeypatch.setattr(client, "MAX_BODY", 1 << 20)
    data = bytes(2 << 20)
    site.serve("/", gzip.compress(data) if "content_encoding" in headers else data, **headers)
    refused, size = show('Data.fetch (at "/")', 'Data.download (at "/") "big" . size')
    assert "over 1 MB, so it must be saved with `Data.download`" in refused
    assert size == str(len(data))


def test_a_download_streams(site, show):
    site.serve("/small", b"a")
    site.serve("/big", bytes(32 << 20))
    show('Data.download (at "/small") "file"')  # loads the libraries
    tracemalloc.start()
    try:
        assert show('Data.download (at "/big") "file" . size') == [str(32 << 20)]
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_a_failed_download_leaves_the_files_as_they_were(site, show, tmp_path):
    site.serve("/short", b"abc", content_length=10)
    site.serve("/missing", b"no", status=404)
    (folder := tmp_path / "files").mkdir()
    (folder / "old").write_text("old")
    attempts = [f'Data.download (at "/{p}") "files/{name}"' for p in ("short", "missing") for name in ("old", "new")]
    assert all(line.startswith("HTTP_Error") for line in show(*attempts))
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"old": "old"}


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(site, write_enso, tmp_path, monkeypatch, is_terminal):
    from interp.framework.options import Options
    from interp.tools.run import run

    site.serve("/data.bin", bytes(1000))
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    program = write_enso(f'main = Data.download "{site.url}/data.bin" "{tmp_path}/saved" . if_not_error Nothing')
    assert run(Options(jit=False), str(program), []) == 0
    assert ("data.bin" in screen.getvalue() and "/1.00k" in screen.getvalue()) == is_terminal
