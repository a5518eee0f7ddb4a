"""Keeps the requests of Enso programs on this machine, for scripts and tests that run programs written by others."""

from __future__ import annotations

import os
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

HOST = "127.0.0.1"


@contextmanager
def serving(server: socketserver.TCPServer) -> Iterator[int]:
    """Runs a server on a thread, and gives its port."""
    with server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def confined() -> Iterator[None]:
    """Sends each request for any host but 127.0.0.1 to a proxy that hangs up, here and in the processes started.

    The variables that point Enso's own specs at a server or at the cloud are removed.
    """
    with serving(socketserver.TCPServer((HOST, 0), socketserver.BaseRequestHandler)) as port:
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.lower().endswith("_proxy") and not name.startswith(("ENSO_HTTP_", "ENSO_CLOUD_", "ENSO_RUN_"))
        }
        with mock.patch.dict(os.environ, kept, clear=True, all_proxy=f"http://{HOST}:{port}", no_proxy=HOST):
            yield
