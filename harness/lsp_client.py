"""An editor's side of the language server protocol."""

import json
import subprocess
import sys


class Client:
    """Starts a server, and speaks the protocol on its standard input and output."""

    def __init__(self, **capabilities):
        self.process = subprocess.Popen([sys.executable, "-m", "interp", "lsp"], stdin=-1, stdout=-1)
        self.sent = 0
        self.request("initialize", capabilities=capabilities, processId=None, rootUri=None)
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

    def edit(self, uri, text, start=None, end=None):
        """Replaces the whole text, or a range given by lines and characters. Does not wait for diagnostics."""
        change = {"text": text}
        if start:
            change["range"] = {"start": _position(*start), "end": _position(*(end or start))}
        self.send("textDocument/didChange", {"textDocument": {"uri": uri, "version": 1}, "contentChanges": [change]})

    def change(self, uri, *edit):
        self.edit(uri, *edit)
        return self.diagnostics()

    def at(self, what, uri, line, character, **more):
        position = _position(line, character)
        return self.request(f"textDocument/{what}", textDocument={"uri": uri}, position=position, **more)


def _position(line, character):
    return {"line": line, "character": character}
