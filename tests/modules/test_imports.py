"""Every form of import and export, and what each one refuses."""

import pytest

from interp.ir import tree

SHAPES = """
    type Shape
        Dot
        Box w
        unit = Shape.Box 1
    area s = s
"""
MODULE = "ModuleRef('local.App.Geo.Shapes')"
TYPE = "TypeRef('local.App.Geo.Shapes', 'Shape')"
DOT = "ConstructorRef('local.App.Geo.Shapes', 'Shape', 'Dot')"
AREA = f"{MODULE}.area"


def meaning(expression):
    return f"{expression.receiver}.{expression.name}" if isinstance(expression, tree.Invoke) else repr(expression)


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("import project.Geo.Shapes", "Shapes", MODULE),
        ("import local.App.Geo.Shapes as S", "S", MODULE),
        ("import project.Geo.Shapes.Shape", "Shape", TYPE),
        ("import project.Geo.Shapes.Shape.Dot", "Dot", DOT),
        ("import project.Geo.Shapes.area", "area", AREA),
        ("import project.Geo.Shapes.area as size", "size", AREA),
        ("from project.Geo.Shapes import Shape, area", "area", AREA),
        ("from project.Geo.Shapes import all", "Shape", TYPE),
        ("from project.Geo.Shapes import all hiding area", "Shape", TYPE),
        ("from project.Geo.Shapes.Shape import Dot", "Dot", DOT),
        ("from project.Geo.Shapes.Shape import all", "Dot", DOT),
        ("import project.Geo", "Geo.Shapes", MODULE),
        ("from project.Geo import all", "Shapes", MODULE),
        ("import local.App", "App", "ModuleRef('local.App.Main')"),
        ("", "Main", "ModuleRef('local.App.Main')"),
        ("import project.Geo", "local.App.Geo.Shapes.Shape", TYPE),
        ("", "project.Geo.Shapes", MODULE),
        ("export project.Geo.Shapes.Shape", "Shape", TYPE),
        ("polyglot java import a.b.C as D", "D", "HostRef('a.b.C')"),
    ],
)
def test_import_binds(box, line, name, expected):
    box.project(Main=f"{line}\nmain = {name}", Geo__Shapes=SHAPES)
    assert meaning(box.body()) == expected


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("import project.Geo.Shapes", "Shape"),
        ("import project.Geo.Shapes as S", "Shapes"),
        ("from project.Geo.Shapes import Shape", "Shapes"),
        ("from project.Geo.Shapes import all", "Dot"),
        ("from project.Geo.Shapes import all hiding area", "area"),
        ("from project.Importer import all", "Shape"),
    ],
)
def test_import_does_not_bind(box, line, name):
    box.project(Main=f"{line}\nmain = {name}", Geo__Shapes=SHAPES, Importer="import project.Geo.Shapes.Shape")
    [message] = box.messages()
    assert message.startswith(f"The name `{name}` could not be found.")


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("export project.Geo.Shapes", "Shapes", MODULE),
        ("export project.Geo.Shapes.Shape as Form", "Form", TYPE),
        ("export project.Geo.Shapes.Shape.Dot", "Dot", DOT),
        ("export project.Geo.Shapes.area as size", "size", AREA),
        ("from project.Geo.Shapes export Shape, area", "area", AREA),
    ],
)
def test_export_passes_on(box, line, name, expected):
    box.project(
        Main=f"from project.Outer import all\nmain = {name}",
        Outer=f"export project.Inner.{name}",
        Inner=line,
        Geo__Shapes=SHAPES,
    )
    assert meaning(box.body()) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import project.Nope", "The module local.App.Nope does not exist."),
        ("import project.Geo.Nope", "The module local.App.Geo.Nope does not exist."),
        ("import no.Lib.M", "The module no.Lib.M does not exist. No library is called no.Lib."),
        ("import Lonely", "The module Lonely does not exist."),
        ("import project.Geo.Shapes.Nope", "The symbol Nope (module, type, method, or constructor) does not exist in"),
        ("import project.Geo.Shapes.Shape.unit", "The symbol unit (module, type, method, or constructor) does not"),
        ("from project.Geo.Shapes import nope", "The symbol nope (module, type, method, or constructor) does not"),
        ("export project.Geo.Shapes.Nope", "The symbol Nope (module, type, method, or constructor) does not"),
        ("from project.Geo.Shapes.area import all", "local.App.Geo.Shapes.area is neither a module nor a type"),
        ("export project.Geo.Shapes as X\nexport project.Geo as X", "The name X is exported twice"),
        ("export project.Geo.Shapes.Shape\ntype Shape", "The name Shape is exported twice"),
        ("import project.Geo\nimport local.App.Geo", "Duplicated import of Geo. The original import is on line 1."),
    ],
)
def test_bad_line(box, line, message):
    box.project(Main=f"{line}\nmain = 1", Geo__Shapes=SHAPES)
    [found] = box.messages()
    assert found.startswith(message)


def test_project_keyword_needs_a_project(box):
    box.write("script.enso", "import project.A")
    [message] = box.messages("script.enso")
    assert "not in a project" in message


def test_own_names_come_before_import_lines_and_those_before_from_lines(box):
    header = "from project.B import all\nimport project.A.f\nimport project.A.g\n"
    box.project(Main=f"{header}g = 0\nuse_f = f\nuse_g = g", A="f = 1\ng = 1", B="f = 2\ng = 2")
    assert box.body(method="use_f").receiver.module == "local.App.A"
    assert box.body(method="use_g").receiver.module == "local.App.Main"


def test_a_clash_is_an_error_only_if_used_and_only_if_the_meanings_differ(box):
    header = "from project.A import all\nfrom project.B import all\n"
    box.project(Main=f"{header}main = g", A="f = 1\ng = 1", B="export project.A.g\nf = 2")
    assert box.messages() == []
    box.project(Main=f"{header}main = f")
    [message] = box.messages()
    assert "ambiguous" in message


def test_a_module_wins_over_a_type_of_the_same_path(box):
    box.project(Main="import project.A.B\nmain = B", A="type B", A__B="")
    assert meaning(box.body()) == "ModuleRef('local.App.A.B')"


def test_a_file_beside_a_folder_exports_its_children(box):
    box.project(Main="", A="f = 1", A__B="", A__C__D="")
    loader, _ = box.open()
    assert list(loader.names("local.App.A")) == ["f", "B", "C"]
    assert loader.member("local.App.A", "f") == ("local.App.A", "f")
    assert loader.member("local.App.A.C", "D").module == "local.App.A.C.D"
    assert loader.member("local.App.A", "D") is loader.member("local.App.A.B", "f") is None
    assert loader.path("local.App.A.C") is None
    assert not loader.module("local.App.A.C").methods


def test_import_cycles_are_fine(box):
    box.project(Main="import project.A\ntype T\nmain = A.f", A="from project.Main import T\nf = T")
    assert box.messages() == []


@pytest.mark.parametrize("other", ["export project.Main.x", "export project.Main.main\nx = 1"])
def test_export_cycles_are_errors(box, other):
    box.project(Main="export project.A.x\nmain = 1", A=other)
    assert box.messages()[0] == (
        "Export statements form a cycle: local.App.Main exports from local.App.A, which exports from local.App.Main."
    )


def test_a_module_may_export_its_own_constructors(box):
    box.project(Main="from project.B import all\nmain = Yes", B="export project.B.B.Yes\ntype B\n    Yes")
    assert meaning(box.body()) == "ConstructorRef('local.App.B', 'B', 'Yes')"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import Standard.Base.In.Secret", "Cannot import private module 'Standard.Base.In.Secret'"),
        ("import Standard.Base.In.Secret.T", "Cannot import private module 'Standard.Base.In.Secret'"),
        ("from Standard.Base.In import Secret", "Cannot import private module 'Standard.Base.In.Secret'"),
        ("from Standard.Base.In import all\nmain = Secret", "The name `Secret` could not be found."),
        ("import Standard.Base\nmain = Standard.Base.In.Secret.T", "The name `Standard` could not be found."),
        ("export project.Mine.T", "Cannot export private module 'local.App.Mine'"),
        ("private\nexport project.Main.T\ntype T", "Cannot export any symbol from a private module."),
    ],
)
def test_private_modules_stay_in_their_project(box, text, message):
    box.base(Main="", In__Secret="private\ntype T")
    box.project(Main=text, Mine="private\ntype T")
    [found] = box.messages()
    assert found.startswith(message)


def test_private_constructors_match_only_in_their_project(box):
    secret = "type T\n    private Value x"
    box.base(Main=secret)
    box.project(Main="import project.Mine.T\nf t = case t of\n    T.Value x -> x", Mine=f"private\n{secret}")
    assert box.messages() == []
    box.project(Main="from Standard.Base import T\nf t = case t of\n    T.Value x -> x")
    [message] = box.messages()
    assert "private" in message.lower()
