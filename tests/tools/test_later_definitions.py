"""A definition at a prompt reaches earlier code and values, as it would in one file."""

import pytest

import interp

SETTING = """
type N
    V x
type By_Parity
    compare a b = Ordering.compare a.x%2 b.x%2
    hash a = a.x % 2
Any.size self = 1
step n = n + 1
limit = 1
a = N.V 1
b = N.V 3
closures = [n-> step n]
"""

CHANGES = [
    ("a.size", 1, "N.size self = 2", 2),
    ("a.bar", "panic", "N.bar self = 3", 3),
    ("N.make", "panic", "N.make = 4", 4),
    ("[a].to_text", "[(V 1)]", "N.to_text self = 'en'", "[en]"),
    ("(a + b)", "panic", "N.+ self that = self.x + that.x", 4),
    ("(a : Text)", "panic", "Text.from (that : N) = 'converted'", "converted"),
    ("[a] == [b]", False, "Comparable.from (that : N) = Comparable.new that By_Parity", True),
    ("(Hashset.from_vector [a, b]).size", 1, "By_Parity.hash a = a.x", 2),
    ("closures.first 1", 2, "step n = n + 10", 11),
    ("limit", 1, "limit = 5", 5),
    ("identity 1", 1, "identity n = n + 100", 101),
]


def test_later_definitions_reach_earlier_code(tier):
    with interp.Context(**tier) as context:
        context.eval(SETTING)
        for index, (expression, before, definition, after) in enumerate(CHANGES):
            context.eval(f"use_{index} _ = Panic.catch Any ({expression}) _-> 'panic'")
            held = context.eval(f"n-> use_{index} n")
            assert [held(0) for _ in range(3)] == [before] * 3, expression
            context.eval(definition)
            assert [held(0), context.eval(f"use_{index} 0")] == [after] * 2, definition


@pytest.fixture
def context():
    with interp.Context(jit=False) as context:
        yield context


def test_a_later_import_brings_its_extensions(context, tmp_path):
    (tmp_path / "Extras.enso").write_text("from Standard.Base import all\nInteger.tripled self = self * 3\n")
    context.load(tmp_path / "Extras.enso")
    context.eval("use n = Panic.catch Any n.tripled _-> 0")
    assert [context.eval("use 2"), context.eval("import Extras\nuse 2")] == [0, 6]


def test_values_keep_their_type_when_a_namesake_of_a_field_changes(context):
    context.eval("type P\n    V size\n    big self = self.size > 5\nsize = 1")
    assert context.eval("p = P.V 9\nsize = 2\nP.big p") is True


def test_a_closure_keeps_its_variables(context):
    assert context.eval("n = 1\nadd = (+ n)\nn = n + 1\n[add 10, n].to_text") == "[11, 2]"


def test_a_redefined_type_replaces_its_extensions(context):
    context.eval("type T\n    A\nT.name self = 'old'\nshow = _-> T.A.name")
    assert context.eval("type T\n    A\n    name self = 'new'\nshow 0") == "new"


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("identity ([4].fold (init = 3) (+))", 7),
        ("const [[4].fold (init = 3) (+)].first 0", 7),
        ("flip (\\a (b = 2) -> a - b) 1 8", 7),
        ("_ = [].first\n_ = 1\n7", 7),
        ("add n=1 = n + 6\nkept = add ...\nkept + (kept 0) - 6", 7),
    ],
)
def test_input_means_what_it_does_in_a_module(context, source, value):
    assert context.eval(source) == value
