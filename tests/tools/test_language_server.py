"""`interp lsp`, through a client that speaks the protocol on its standard input and output."""

import threading

import pytest

from harness.lsp_client import Client
from interp.tools.lsp.tokens import LEGEND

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
        assert isinstance(client.at("completion", uri, line, character)["items"], list)
        assert isinstance(references(client, uri, line, character), list)
        client.at("signatureHelp", uri, line, character)
        client.request("textDocument/semanticTokens/full", textDocument={"uri": uri})
        assert isinstance(client.request("textDocument/documentSymbol", textDocument={"uri": uri}), list)
    assert 0 in counts and max(counts) > 0
    client.change(uri, SOURCE.replace("area self =", "area self = ("))
    assert span(client.at("definition", uri, 12, 36)[0]) == [10, 0, 10, 6]


@pytest.mark.parametrize("character", "\f\v\x1c\x85\u2028\u2029")
def test_only_line_feeds_and_returns_end_a_line(client, character):
    uri = f"untitled:Breaks-{ord(character)}"
    assert client.open(uri, f"# a{character}b\r\nf = '🐢{character}' + 1\rmain = f\n") == []
    (problem,) = client.change(uri, "nope", (1, 12), (1, 13))
    assert span(problem) == [1, 12, 1, 16]
    assert client.change(uri, "2", (1, 12), (1, 999)) == []
    assert span(client.at("definition", uri, 2, 7)[0]) == [1, 0, 1, 1]
    assert span(client.change(uri, "g = nope", (99, 0))[0]) == [3, 4, 3, 8]


def test_exit_without_shutdown_gives_1():
    client = Client()
    try:
        client.send("exit", {})
        assert client.process.wait(60) == 1
    finally:
        client.process.kill()


def ask(client, uri, request, typed):
    """`typed` is added to the source, and has `‸` for the cursor."""
    before, _, after = (SOURCE + typed).partition("‸")
    client.change(uri, before + after)
    return client.at(request, uri, before.count("\n"), len(before.rpartition("\n")[2]))


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("f dough =\n    done = 1\n    do‸\n    door = 2", "done dough double", "door main"),
        ("f = Vec‸", "Vector", "double"),
        ("f = ‸", "Shape double IO if", "area zz"),
        ("f = Shape.‸", "Box area", "width double"),
        ("f = IO.pr‸", "println print_err", "readln"),
        ("f =\n    box = Shape.Box 1\n    IO.println (box.‸", "area width height to_text", "Box fold"),
        ("f (s : Shape) = if s.‸", "area", "fold"),
        ("f =\n    xs = [1, 2]\n    xs . ‸ . length", "fold compute is_nothing", "area new"),
        ("f = 'a'.‸", "split to_case", "area fold"),
        ("f = 2.‸", "up_to sqrt", "split"),
        ("f xs = xs.map x->\n    x.‸", "area abs", "double Box"),
        ("f xs = xs.map .ar‸", "area", "abs"),
        ("f xs = xs.compute ..Su‸", "Sum", "sum"),
        ("f x = case x of\n    Shape.B‸", "Box", "area"),
        ("f x = case x of\n    Shape.Box wide _ -> wi‸", "wide", "width"),
        (
            "type P\n    Of\n        left\n        right : Integer = 1\n    g self = self.‸",
            "left right g",
            "area Integer",
        ),
        ("Shape.twice self = 2\nf = (Shape.Box 1).tw‸", "twice", ""),
        ("import Standard.‸", "Base Test", "Shape"),
        ("import Standard.Base.Data.Vector.‸", "Builder Vector", "Shape"),
        ("from Standard.Test import Su‸", "Suite", ""),
        ("from Standard.Test import a‸", "all", ""),
        ("f = Shape.Box 1 hei‸", "height", ""),
        ("f = 'do‸'", "", "double"),
        ("## A comment\n   dou‸", "", "double"),
    ],
)
def test_completion(client, uri, typed, offered, withheld):
    labels = {item["label"] for item in ask(client, uri, "completion", typed)["items"]}
    assert set(offered.split()) <= labels and labels.isdisjoint(withheld.split())


def test_a_completion_has_its_heading_and_resolves_to_its_doc_comment(client, uri):
    (item,) = ask(client, uri, "completion", "f = doub‸")["items"]
    assert item["detail"] == "double n"
    assert client.request("completionItem/resolve", **item)["documentation"]["value"].endswith("Twice `n`.")


@pytest.mark.parametrize(
    ("typed", "label", "active"),
    [
        ("f = double ‸", "double n", "n"),
        ("f = double (Shape.Box 1 ‸", "Shape.Box (width : Integer) height=1", "height=1"),
        ("f = double (Shape.Box 1)‸", "double n", "n"),
        ("f = Shape.Box height=2 ‸", "Shape.Box", "(width : Integer)"),
        ("f = Shape.Box 1‸ 2", "Shape.Box", "(width : Integer)"),
        ("f = [1].fold 0 ‸", "Vector.fold self", "function"),
        ("f =\n    go a b = a + b\n    go 1 ‸", "go a b", "b"),
    ],
)
def test_signatures(client, uri, typed, label, active):
    found = ask(client, uri, "signatureHelp", typed)
    (signature,) = found["signatures"]
    assert signature["label"].startswith(label)
    assert active in signature["parameters"][found["activeParameter"]]["label"]


def references(client, uri, line, character, declaration=True):
    found = client.at("references", uri, line, character, context={"includeDeclaration": declaration})
    return [(each["uri"].rpartition("/")[2].removesuffix(".enso"), *span(each)[:2]) for each in found]


def test_references_cross_modules_specs_and_renames(client, write_enso, tmp_path):
    util = write_enso("helper n = n\ntype T\n    V size\n    area self = self.size", "Lib/src/Util.enso")
    write_enso("import project.Util.helper as aid\nf helper = aid helper\ng s = s.area", "Lib/src/Main.enso")
    write_enso("import project.Util\nmain = [Util.helper 1].map .area", "Lib/test/A_Spec.enso")
    write_enso("helper = 1\ntype U\n    V\n    area self = 1\ng = U.V.area + helper", "Lib/src/Other.enso")
    (tmp_path / "Lib" / "package.yaml").write_text("name: Lib\n")
    uri = util.as_uri()
    client.open(uri, util.read_text())
    uses = [("Main", 1, 20), ("Main", 1, 30), ("Main", 2, 11), ("A_Spec", 2, 13)]
    assert references(client, uri, 1, 0, declaration=False) == uses
    assert references(client, uri, 1, 11) == [("Util", 1, 7), ("Util", 1, 11)]
    assert references(client, uri, 3, 7) == [("Util", 3, 6), ("Util", 4, 21)]
    assert references(client, uri, 4, 4) == [("Main", 3, 8), ("Util", 4, 4), ("A_Spec", 2, 28)]


def test_semantic_tokens(client, uri):
    data = client.request("textDocument/semanticTokens/full", textDocument={"uri": uri})["data"]
    lines, line, start, kinds = SOURCE.splitlines(), 0, 0, {}
    for at in range(0, len(data), 5):
        down, right, length, kind, _ = data[at : at + 5]
        line, start = line + down, right if down else start + right
        kinds[lines[line].encode("utf-16-le")[2 * start : 2 * (start + length)].decode("utf-16-le")] = LEGEND[kind]
    expected = {"type": "keyword", "## A shape.": "comment", "Shape": "type", "Box": "enumMember", "n": "parameter"}
    expected |= {"IO": "namespace", '"🐢🐢"': "string", "length": "method", "double": "function", "2": "number"}
    assert {text: kinds[text] for text in expected} == expected
