"""Enso's values in the hands of NumPy, pandas, `pickle` and IPython, and theirs in Enso."""

import copy
import dataclasses
import datetime
import pickle
import subprocess
import sys

import numpy
import pandas
import pytest

import interp


@pytest.fixture(scope="module")
def ctx():
    with interp.Context() as ctx:
        ctx.eval("type Shape\n    Box width height\n    Dot")
        yield ctx


@pytest.fixture(params=["an argument", "a callback's result"])
def as_text(request, ctx):
    """What Enso prints for a Python value, for each way in."""
    if request.param == "an argument":
        return ctx.eval("x-> x.to_text")
    return lambda value: ctx.eval("f-> f 0 . to_text")(lambda _: value)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (numpy.datetime64("2020-01-02"), "2020-01-02"),
        (numpy.datetime64("2020-03"), "2020-03-01"),
        (numpy.timedelta64(5, "s"), "PT5S"),
        (numpy.timedelta64(-1500, "ns"), "PT-0.0000015S"),
        (pandas.Timedelta(-1500, "ns"), "PT-0.0000015S"),
        (numpy.timedelta64(2, "M"), "np.timedelta64(2,'M')"),
        (numpy.datetime64("NaT", "ns"), "Nothing"),
        (pandas.NaT, "Nothing"),
        (pandas.NA, "Nothing"),
        (numpy.ma.masked, "Nothing"),
        (numpy.True_, "True"),
        (numpy.uint64(2**63), str(2**63)),
        (numpy.float32(0.5), "0.5"),
        (numpy.str_("ab"), "ab"),
        (numpy.complex128(1j), "np.complex128(1j)"),
    ],
    ids=repr,
)
def test_scalars(as_text, value, text):
    assert as_text(value) == text


@pytest.mark.parametrize("make", [numpy.datetime64, pandas.Timestamp])
def test_an_instant_keeps_its_nanoseconds(ctx, make):
    parts = ctx.eval("t-> [t.year, t.second, t.nanosecond include_milliseconds=True]")
    assert parts(make("1969-12-31T23:59:58.123456789")) == [1969, 58, 123456789]


@pytest.mark.parametrize(
    ("value", "items"),
    [
        (numpy.array(["2020-01-02", "NaT"], "M8[D]"), [datetime.date(2020, 1, 2), None]),
        (numpy.array([[1000]], "m8[ns]"), [[datetime.timedelta(microseconds=1)]]),
        (numpy.ma.array(numpy.array([1000, 0], "m8[ns]"), mask=[0, 1]), [datetime.timedelta(microseconds=1), None]),
        (numpy.array([1, 2], ">i8"), [1, 2]),
        (numpy.array([(1, "a")], "i4,U1"), [[1, "a"]]),
        (numpy.array(["a", "bc"]), ["a", "bc"]),
        (pandas.Series([1, 2], index=[5, 6]), [1, 2]),
        (pandas.Series([1, None], dtype="Int64"), [1, None]),
        (pandas.Series(["a", "b"], dtype="category"), ["a", "b"]),
        (pandas.Index([0.5]), [0.5]),
    ],
)
def test_arrays_and_series_can_be_mapped_and_folded(ctx, value, items):
    assert ctx.eval("xs-> xs.map identity . to_vector")(value) == items
    assert ctx.eval("xs-> xs.fold 0 (n-> _-> n + 1)")(value) == len(items)


@pytest.mark.parametrize(
    "source",
    [
        "Dictionary.from_vector [['width', [1, 3]], ['height', ['x', 4]]]",
        """'[{"width": 1, "height": "x"}, {"width": 3, "height": 4}]'.parse_json""",
        """'{"width": [1, 3], "height": ["x", 4]}'.parse_json""",
        "[Shape.Box 1 'x', Shape.Box 3 4]",
        "[[1, 'x'], [3, 4]].map (row-> Dictionary.from_keys_and_values ['width', 'height'] row)",
    ],
)
def test_a_data_frame_holds_the_data(ctx, source):
    frame = pandas.DataFrame(ctx.eval(source))
    assert list(frame.to_dict("list").items()) == [("width", [1, 3]), ("height", ["x", 4])]


def test_only_functions_are_callable(ctx):
    values = ctx.eval("[[1, 2], Dictionary.empty, Shape.Box 1 2, Shape, (x-> x), Shape.Box]")
    expected = [False] * 4 + [True] * 2
    assert list(map(callable, values)) == expected == values.map(callable)
    assert pandas.DataFrame({"a": [0, 0]}).assign(z=values[0]).z.tolist() == [1, 2]


def test_deep_copies(ctx):
    nest = ctx.eval("""[Shape.Box Shape.Dot (Dictionary.singleton [1] '{"a": [{}]}'.parse_json), 0.up_to 2]""")
    plain = interp.to_python({"nest": nest})["nest"]
    assert repr(plain) == "[{'width': 'Dot', 'height': {(1,): {'a': [{}]}}}, [0, 1]]"
    assert interp.to_python(ctx.eval("(0.up_to 5000).to_vector.to_list")) == list(range(5000))
    assert dict(ctx.eval("""'{"a": null}'.parse_json""")) == {"a": None}
    assert list(dataclasses.asdict(nest[0])["height"].values()) == [{"a": [{}]}] and copy.deepcopy(nest) == nest


def test_values_are_pickled_as_plain_data(ctx):
    items, box = pickle.loads(pickle.dumps(ctx.eval("[[0.5, Dictionary.singleton 1 2], Shape.Box 1 [2]]")))
    assert (repr(items), box.width, box.height) == ("[0.5, {1: 2}]", 1, [2])
    with pytest.raises(TypeError, match="The type Shape cannot be pickled"):
        pickle.dumps(ctx.eval("Shape"))


@pytest.mark.parametrize(
    "source", ["[1].at 5", "Error.throw Shape", "Panic.throw [x-> x]", "1 + 'a'", "1.nope", "nope", "1 +* ("]
)
def test_every_error_can_be_pickled(ctx, source):
    with pytest.raises(interp.EnsoError) as caught:
        ctx.eval(source)
    copied = pickle.loads(pickle.dumps(caught.value))
    assert (type(copied), copied.report()) == (caught.type, caught.value.report())
    assert source != "[1].at 5" or copied.payload.index == 5


@pytest.mark.parametrize("keys", ["[1, True]", "[[0], [False]]", "[1.0, True]"])
def test_keys_that_python_would_merge_are_refused(ctx, keys):
    dictionary = ctx.eval(f"Dictionary.from_keys_and_values {keys} ['a', 'b']")
    assert [item for _, item in dictionary.items()] == ["a", "b"]
    for convert in interp.to_python, pickle.dumps, ctx.eval("f-> d-> f d")(len):
        with pytest.raises((ValueError, interp.Panic), match="differ in Enso, but are one key"):
            convert(dictionary)
    if "[[" not in keys:
        with pytest.raises(ValueError, match="differ in Enso"):
            dict(dictionary)


def test_keys_that_enso_would_merge_are_refused(as_text):
    with pytest.raises((ValueError, interp.Panic), match="one key in Enso"):
        as_text({"\xe9": 1, "e\u0301": 2})


CELLS = """
from IPython import InteractiveShell

shell = InteractiveShell.instance(colors="nocolor")
for cell in [
    "%load_ext interp",
    "import interp; prices = [1, 2]; double = 'unused'",
    "%%enso\\ndouble x = 2 * x\\ntotal = prices.map double . fold 0 (+)",
    "print('total', total); prices.append(4); total += 1",
    "%%enso\\n[total, prices.map double]",
    "print('last', list(_[1]), _[0])",
    "%%enso\\nkept = 5\\nPanic.throw 'lost'",
    "print('kept', kept)",
    "%%enso\\nfrom Standard.Table import all\\nc = Vector.fill 30\\nTable.new [['<b>', c 'a&b'], ['n', c Nothing]]",
    "print(get_ipython().display_formatter.format(_)[0]['text/html'], interp.to_python(_)['<b>'][:1])",
    "%%enso -i prices\\n1",
]:
    print("succeeded" if shell.run_cell(cell, store_history=True).success else "failed")
"""


def test_cells_in_ipython(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", CELLS], capture_output=True, text=True)
    lines = done.stdout.splitlines()
    assert {"total 6", "last [2, 4, 8] 7", "kept 5", "Execution finished with an error: lost"} <= set(lines), done
    rows = "<tr><td>a&amp;b</td><td>Nothing</td></tr>" * 20
    table = f"<table><thead><tr><th>&lt;b&gt;</th><th>n</th></tr></thead><tbody>{rows}</tbody></table>"
    assert f"{table}<p>The first 20 of 30 rows.</p> ['a&b']" in lines
    assert lines.count("failed") == 2 and "Traceback" not in done.stdout and "takes no arguments" in done.stderr
