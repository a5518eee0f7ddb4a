"""`interp lsp`, through a client that speaks the protocol on its standard input and output."""

import threading

import pytest
from language_server import Client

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
