"""Which extension methods and conversions an import brings."""

import pytest

TYPES = "type T\ntype U"
EXTENSIONS = """
    from project.Types import T, U
    type Own
    helper = 1
    T.twice self = self
    T.* self _ = self
    Own.only_own self = self
    U.from (_ : T) = U
    T.from (_ : Own) = T
"""


def seen(box, line, **modules):
    box.project(Main=line, Types=TYPES, Ext=EXTENSIONS, **modules)
    loader, main = box.open()
    assert loader.diagnostics(main) == []
    return loader, main


@pytest.mark.parametrize(
    ("line", "methods", "conversions"),
    [
        ("import project.Ext", True, True),
        ("from project.Ext import all", True, True),
        ("from project.Ext import all hiding twice", True, True),
        ("import project.Ext.Own", False, False),
        ("from project.Ext import helper", False, False),
        ("import project.Ext.twice", True, False),
        ("import project.Exporter", True, True),
        ("import project.Far", False, False),
        ("import project.By_Name", True, False),
        ("import project.Importer", False, False),
    ],
)
def test_what_an_import_brings(box, line, methods, conversions):
    loader, main = seen(
        box,
        line,
        Exporter="export project.Ext.helper\nexport project.Ext.twice\nexport project.Ext.from",
        Far="export project.Exporter.helper",
        By_Name="export project.Exporter.twice",
        Importer="import project.Ext",
    )
    assert loader.extenders(main, "twice") == ["local.App.Ext"] * methods
    assert loader.converters(main, "U") == ["local.App.Ext"] * conversions


def test_operators_are_indexed(box):
    loader, main = seen(box, "import project.Exporter", Exporter="export project.Ext.helper")
    assert loader.extenders(main, "*") == ["local.App.Ext"]


@pytest.mark.parametrize("line", ["import project.Ext", "import project.Exporter"])
def test_what_is_found_with_its_type_needs_no_import(box, line):
    loader, main = seen(box, line, Exporter="export project.Ext.helper")
    assert loader.extenders(main, "only_own") == loader.extenders(main, "helper") == loader.converters(main, "T") == []


def test_order_is_that_of_the_imports(box):
    loader, main = seen(
        box, "import project.Dir\nimport project.Ext\nimport project.Dir.B", Dir__A=EXTENSIONS, Dir__B=EXTENSIONS
    )
    assert loader.extenders(main, "twice") == ["local.App.Dir.A", "local.App.Dir.B", "local.App.Ext"]


def test_a_conversion_is_indexed_by_the_real_name_of_its_target(box):
    loader, main = seen(
        box,
        "import project.Exporter",
        Exporter="export project.Renamer",
        Alias="export project.Types.U as V",
        Renamer="from project.Alias import all\nimport project.Types\nV.from (_ : Types.T) = V",
    )
    assert (loader.converters(main, "U"), loader.converters(main, "V")) == (["local.App.Renamer"], [])


def test_an_extension_added_to_an_unused_library_module_is_noticed(box):
    box.base(Main="export project.A.T\nexport project.B.f", A="type T", B="f = 1")
    box.write("script.enso", "from Standard.Base import all")
    for expected in [], ["Standard.Base.B"]:
        box.settle()
        loader, main = box.open("script.enso")
        assert loader.extenders(main, "new") == expected
        loader.close()
        box.write("stdlib/Standard/Base/src/B.enso", "import project.A.T\nf = 1\nT.new = 2")
