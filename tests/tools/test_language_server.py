"""`interp lsp`, through a client that speaks the protocol on its standard input and output."""

import json
import statistics
import subprocess
import sys
import threading
import time

import pytest

SOURCE = """from Standard.Base import all

## A shape.
type Shape
    ## With corners.
    Box (width : Integer) height=1

    area self = self.width * self.height

## Twice `n`.
double n = n * 2

main = IO.println ("🐢🐢".length + double 2)
"""


class Client:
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


@pytest.fixture(scope="module")
def client():
    client = Client()
    watchdog = threading.Timer(300, client.process.kill)
    watchdog.start()
    try:
        yield client
        client.request("shutdown")
        client.send("exit", {})
        assert client.process.wait(30) == 0
    finally:
        watchdog.cancel()
        client.process.kill()


@pytest.fixture
def uri(client, write_enso):
    uri = write_enso(SOURCE).as_uri()
    assert client.open(uri, SOURCE) == []
    return uri


def span(found):
    return [found["range"][end][part] for end in ("start", "end") for part in ("line", "character")]


def test_diagnostics_follow_the_buffer_and_count_utf16(client, uri, command):
    (problem,) = client.change(uri, SOURCE.replace("double 2", "duble 2"))
    assert problem["message"].startswith("The name `duble` could not be found.")
    assert (problem["severity"], span(problem)) == (1, [12, 35, 12, 40])
    assert command("check", "Main.enso") == (0, "", "")
    (warning,) = client.change(uri, SOURCE.replace("n * 2", "2"))
    assert warning["severity"] == 2
    assert client.change(uri, SOURCE) == []


def test_definition_here_and_in_the_library(client, uri):
    for character in 35, 41:
        (found,) = client.at("definition", uri, 12, character)
        assert (found["uri"], span(found)) == (uri, [10, 0, 10, 6])
    assert client.at("definition", uri, 12, 12)[0]["uri"].endswith("/Base/src/IO.enso")
    assert client.at("definition", uri, 1, 0) == []


def test_hover(client, uri):
    assert client.at("hover", uri, 12, 36)["contents"]["value"] == "```enso\ndouble n\n```\n\nTwice `n`."
    assert "println message" in client.at("hover", uri, 12, 12)["contents"]["value"]
    assert client.at("hover", uri, 1, 0) is None


def test_symbols(client, uri):
    found = client.request("textDocument/documentSymbol", textDocument={"uri": uri})
    assert [symbol["name"] for symbol in found] == ["Shape", "double", "main"]
    members = [(member["name"], member["detail"]) for member in found[0]["children"]]
    assert members == [("Box", "(width : Integer) height=1"), ("area", "self")]


def test_unsaved_change_in_another_module(client, write_enso, tmp_path):
    main_text = "from project.Util import helper\nmain = helper\n"
    main, util = write_enso("", "App/src/Main.enso").as_uri(), write_enso("", "App/src/Util.enso").as_uri()
    (tmp_path / "App" / "package.yaml").write_text("name: App\n")
    assert client.open(main, main_text) != []
    client.open(util, "\n\nhelper = 1\n")
    assert client.change(main, main_text) == []
    (found,) = client.at("definition", main, 1, 8)
    assert (found["uri"], span(found)) == (util, [2, 0, 2, 6])


def test_buffer_with_no_file(client):
    assert client.open("untitled:Untitled-1", "f = 1\nmain = f") == []
    assert client.at("definition", "untitled:Untitled-1", 1, 7)[0]["uri"] == "untitled:Untitled-1"


def test_half_typed_files(client, uri):
    counts = []
    for length in range(0, len(SOURCE), 7):
        text = SOURCE[:length]
        counts.append(len(client.change(uri, text)))
        line, character = text.count("\n"), len(text.rpartition("\n")[2])
        assert isinstance(client.at("definition", uri, line, character), list)
        assert isinstance(client.request("textDocument/documentSymbol", textDocument={"uri": uri}), list)
    assert 0 in counts and max(counts) > 0
    client.change(uri, SOURCE.replace("area self =", "area self = ("))
    assert span(client.at("definition", uri, 12, 36)[0]) == [10, 0, 10, 6]


@pytest.mark.slow
def test_answers_within_200_ms_on_500_lines(client, uri):
    part = "## Doc.\ntype T{0}\n    V a b=1\n\n    m self k = self.a * k + self.b\n\nf{0} xs =\n"
    part += "    ys = xs.map (x-> (T{0}.V x).m {0}) . filter (> 2)\n    IO.println (ys.fold 0 (+) + f0 [])\n\n"
    source = "from Standard.Base import all\n\n" + "".join(map(part.format, range(50)))
    actions = {
        "diagnostics": lambda typed: client.change(uri, source + "main = nope (1 + 2) * 3"[: 8 + typed]),
        "definition": lambda _: client.at("definition", uri, 500, 8),
    }
    taken = {name: [] for name in actions}
    for typed in range(15):
        for name, action in actions.items():
            start = time.perf_counter()
            assert action(typed)
            taken[name].append(time.perf_counter() - start)
    medians = {name: round(statistics.median(times) * 1000) for name, times in taken.items()}
    print(medians)
    assert max(medians.values()) < 200
