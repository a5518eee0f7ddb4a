"""Whichever library reads or writes a piece of JSON, the result is that of the standard `json`."""

import json
import subprocess
import sys

import msgspec.json
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from interp.builtins.json import reading, writing
from interp.builtins.json.engines import DEEPEST_IN_C

TEXTS = st.text(st.characters() | st.sampled_from('\ud800"\\[]{}'), max_size=6)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


def depth_of(data):
    items = data.values() if type(data) is dict else data
    return 1 + max(map(depth_of, items), default=0) if type(data) in (dict, list) else 0


@pytest.mark.parametrize(("codec", "deepest"), [(None, DEEPEST_IN_C), (msgspec.json, DEEPEST_IN_C), (None, -1)])
@settings(max_examples=100, deadline=None, derandomize=True)
@given(data=DATA, indent=st.sampled_from([0, 2]))
@example(data=[1e-5, {"a": 2**70}], indent=0)
@example(data=1e16, indent=0)
def test_the_engines_agree(codec, deepest, data, indent):
    expected = json.dumps(data, ensure_ascii=False, indent=indent or None, separators=(",", ": " if indent else ":"))
    with pytest.MonkeyPatch.context() as patch:
        for module in reading, writing:
            patch.setattr(module, "fast_codec", lambda _: codec)
            patch.setattr(module, "DEEPEST_IN_C", deepest)
        assert writing.text_of(data, depth_of(data), indent) == expected
        read, depth, rest = reading._first_value(expected, False)
    assert (repr(read), rest) == (repr(data), len(expected))
    assert depth >= depth_of(data)


SMALL_STACK = """
import threading, interp

def work():
    context = interp.Context()
    copy = context.eval("t-> if (Json.parse t).is_error then (Json.parse t).catch.message else t.parse_json.to_json")
    for opening, closing in ("[", "]"), ('{"a":', "}"):
        text = opening * 9000 + "1" + closing * 9000
        print(copy(text) == text, copy(opening * 20000))

threading.stack_size(256 << 10)
threading.Thread(target=work).start()
"""


def test_deep_json_on_a_small_stack():
    done = subprocess.run([sys.executable, "-c", SMALL_STACK], capture_output=True, text=True)
    assert done.stdout == "True JSON cannot be nested more than 10000 levels deep.\n" * 2, done.stderr
    assert done.returncode == 0


@pytest.mark.parametrize("frozen", [False, True])
def test_reading_a_large_document_leaves_frozen_objects_as_they_were(frozen):
    script = f"""if True:
        import gc, interp
        context = interp.Context(jit=False)
        parse = context.eval("text-> (Json.parse text).length")
        {"gc.freeze()" if frozen else ""}
        before = gc.get_freeze_count() > 0
        print(parse("[" + "[1]," * 300_000 + "1]"), gc.isenabled(), before == (gc.get_freeze_count() > 0))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "300001 True True\n"
