"""HTTP servers on 127.0.0.1. No request of these tests can go anywhere else."""

import copy
import json
import ssl
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.loopback import HOST, confined, serving


class Handler(BaseHTTPRequestHandler):
    """Answers from the server's `routes`, and any other path with a description of the request."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(copy.copy(self))  # a handler serves all of its connection's requests
        self.server.routes.get(self.path, Handler.echo)(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def echo(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        seen = {"method": self.command, "path": self.path, "body": self.body.decode("latin-1"), **headers}
        self.reply(json.dumps(seen).encode(), content_type="application/json")

    def reply(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in {"content_length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)
        self.close_connection = "content_length" in headers

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, certificate):
        super().__init__((HOST, 0), Handler)
        self.routes, self.requests = {}, []
        self.url = f"{'https' if certificate else 'http'}://{HOST}:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def serve(self, path, body=b"", status=200, **headers):
        self.routes[path] = lambda request: request.reply(body, status, **headers)

    def handle_error(self, *_):
        """Clients hang up on purpose here."""


@pytest.fixture(autouse=True)
def start_site():
    """`start_site(certificate)` starts a server, which speaks TLS if it is given a file with a key."""

    def start(certificate=None):
        site = Site(certificate)
        running.enter_context(serving(site))
        return site

    with confined(), ExitStack() as running:
        yield start


@pytest.fixture
def site(start_site):
    return start_site()


@pytest.fixture
def show(site, run_enso, tmp_path, monkeypatch):
    """`show(*expressions)` gives the text of each, or the type and message of its error.

    In them `at path` is a URL of the site.
    """
    monkeypatch.chdir(tmp_path)

    def show(*expressions):
        source = f"""
            import Standard.Base.Network.HTTP.Request.Request
            import Standard.Base.Network.HTTP.Request_Body.Request_Body
            import Standard.Base.Network.Proxy.Proxy
            import Standard.Base.Runtime.Context

            at path = "{site.url}" + path
            show value = IO.println (value.catch Any e-> (Meta.type_of e).to_text + ": " + e.to_display_text)
            main =
        """
        outcome = run_enso(source.rstrip() + "".join(f"\n{' ' * 16}show ({each})" for each in expressions))
        assert (outcome.status, outcome.err) == (0, ""), outcome.err
        return [line.replace(site.url, "SITE") for line in outcome.lines]

    return show
