"""How soon `interp lsp` answers on a file of 500 lines: `python bench/language_server.py`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KEYSTROKES = 15
PART = """\
## Doc.
type T{0}
    V a b=1

    m self k = self.a * k + self.b

f{0} xs =
    ys = xs.map (x-> (T{0}.V x).m {0}) . filter (> 2)
    IO.println (ys.fold 0 (+) + f0 [])

"""
SOURCE = "from Standard.Base import all\n\n" + "".join(map(PART.format, range(50)))


class Client:
    """Starts a server, and speaks the protocol on its standard input and output."""

    def __init__(self):
        self.process = subprocess.Popen([sys.executable, "-m", "interp", "lsp"], stdin=-1, stdout=-1)
        self.sent = 0
        self.request("initialize", capabilities={}, processId=None, rootUri=None)
        self.send("initialized", {})

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, wanted):
        while True:
            headers = dict(line.decode().split(": ") for line in iter(self.line, b""))
            message = json.loads(self.process.stdout.read(int(headers["Content-Length"])))
            assert "error" not in message and message.get("method") != "window/showMessage", message
            if wanted(message):
                return message

    def line(self):
        return self.process.stdout.readline().strip()

    def request(self, method, **params):
        self.sent += 1
        self.send(method, params, id=self.sent)
        return self.receive(lambda message: message.get("id") == self.sent)["result"]

    def diagnostics(self):
        return self.receive(lambda m: m.get("method") == "textDocument/publishDiagnostics")["params"]["diagnostics"]

    def open(self, uri, text):
        self.send(
            "textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "enso", "version": 0, "text": text}}
        )
        return self.diagnostics()

    def change(self, uri, text):
        self.send(
            "textDocument/didChange", {"textDocument": {"uri": uri, "version": 1}, "contentChanges": [{"text": text}]}
        )
        return self.diagnostics()

    def at(self, what, uri, line, character):
        position = {"line": line, "character": character}
        return self.request(f"textDocument/{what}", textDocument={"uri": uri}, position=position)


def medians(client, uri):
    """In seconds, while a last line is typed."""
    client.open(uri, SOURCE)
    actions = {
        "diagnostics": lambda typed: client.change(uri, SOURCE + "main = nope (1 + 2) * 3"[: 8 + typed]),
        "definition": lambda _: client.at("definition", uri, 500, 8),
    }
    taken = {name: [] for name in actions}
    for typed in range(KEYSTROKES):
        for name, action in actions.items():
            start = time.perf_counter()
            if not action(typed):
                raise SystemExit(f"The server gave no {name}.")
            taken[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in taken.items()}


def main():
    client = Client()
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "Main.enso")
            path.write_text(SOURCE, encoding="utf-8")
            for name, seconds in medians(client, path.as_uri()).items():
                print(f"{name:<12}{seconds * 1000:5.0f} ms")
    finally:
        client.process.kill()


if __name__ == "__main__":
    main()
