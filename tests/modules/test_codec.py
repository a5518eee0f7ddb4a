"""Records to bytes and back."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interp.ir import tree
from interp.ir.record import Lazy, LazyMap
from interp.modules.cache import schema
from interp.modules.cache.decoding import Corrupt, Segment
from interp.modules.cache.encoding import encode

CLASSES = [cls for module in schema.MODULES for cls in schema.classes_of(module).values()]

texts = st.text(st.characters(codec=None, exclude_categories=()), max_size=80)
spans = st.tuples(*[st.integers(1, 2**31)] * 4)
expressions = st.recursive(
    st.builds(tree.Literal, st.integers() | st.floats() | texts) | st.builds(tree.Local, st.integers(0, 2**32)),
    lambda inner: (
        st.builds(tree.Block, st.lists(inner, max_size=3).map(tuple))
        | st.builds(tree.Bind, st.integers(0, 9), texts, inner, st.booleans(), st.booleans(), st.booleans(), spans)
        | st.builds(tree.Argument, st.none() | texts, inner)
    ),
    max_leaves=12,
)
lazies = st.builds(Lazy, expressions | st.lists(expressions, max_size=2).map(tuple))
tables = st.dictionaries(texts, expressions | lazies, max_size=4).map(LazyMap)


def reread(record):
    return Segment("key", encode("key", record)).root()


def test_round_trip(plain):
    @settings(derandomize=True, max_examples=100, deadline=None, database=None)
    @given(st.builds(tree.Module, texts, tables, tables, tables))
    def check(module):
        decoded = reread(module)
        assert plain(decoded) == plain(module)
        assert encode("key", decoded) == encode("key", module)

    check()


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: f"{cls.__module__}.{cls.__name__}")
def test_every_class_has_a_codec(cls, plain):
    record = cls(*((1, 2, 3, 4) if field == "span" else field for field in cls.fields))
    assert (type(reread(record)), plain(reread(record))) == (cls, plain(record))


def test_values_that_python_calls_equal_stay_distinct(plain):
    block = tree.Block(tuple(map(tree.Literal, [1, 1.0, True, 0, 0.0, -0.0, False, "1"])))
    assert plain(reread(block)) == plain(block)


def test_equal_subtrees_and_texts_are_stored_once():
    def line():
        return tree.Block((tree.Literal("a rather " + "long text"), tree.Local(3)))

    one, many = (encode("key", tree.VectorLiteral(tuple(line() for _ in range(count)))) for count in (1, 101))
    assert len(many) - len(one) == 100
    first, *rest = Segment("key", many).root().items
    assert all(item is first for item in rest)


def test_a_name_is_not_found_inside_another():
    both = reread(tree.Module("M", LazyMap({"ab": 1, "": 2, "b": 3}), LazyMap({"ab": 1, "\xff": 2}), None))
    assert [both.types[name] for name in ("b", "", "ab")] == [3, 2, 1]
    assert [both.methods.get(name) for name in ("a", "b", "", "\xff")] == [None, None, None, 2]


def test_a_body_of_many_values(plain):
    block = tree.Block(tuple(map(tree.Literal, range(1000))))
    assert plain(reread(block)) == plain(block)


def test_a_lazy_part_is_not_kept():
    lazy = reread(tree.Argument(None, Lazy(tree.Local(1)))).value
    assert lazy.load() is not lazy.load()


def test_a_segment_opens_only_under_its_key():
    with pytest.raises(Corrupt):
        Segment("other", encode("key", tree.Local(1)))


def test_every_changed_byte_and_every_truncation_is_detected(plain):
    body = tree.Bind(1, "x", tree.Block((tree.Literal(2.5), tree.Literal(-(2**70)))), False, True, False, (1, 2, 3, 4))
    data, chance = encode("key", tree.Module("M", LazyMap({"f": Lazy(body)}), None, None)), random.Random(3)
    for at in range(len(data)):
        for damaged in data[:at], data[:at] + bytes([data[at] ^ chance.randrange(1, 256)]) + data[at + 1 :]:
            with pytest.raises(Corrupt):
                plain(Segment("key", damaged).root())


def test_a_sound_cell_from_an_older_segment_is_rejected():
    old, new = (encode("key", tree.Literal(text)) for text in ("old", "new"))
    with pytest.raises(Corrupt):
        Segment("key", new[: schema.SEGMENT_HEAD.size] + old[schema.SEGMENT_HEAD.size :]).root()


def test_the_version_follows_the_files_that_declare_the_classes(monkeypatch):
    stamped, before = [], schema.version()
    monkeypatch.setattr(schema, "own_sources", lambda packages: stamped.extend(packages))
    assert schema.version() != before
    assert {cls.__module__.split(".")[1] for cls in CLASSES} <= set(stamped)


@pytest.mark.parametrize("by_loop", [0, 1, 9])
def test_a_record_is_the_same_from_a_loop_and_from_generated_code(monkeypatch, by_loop):
    monkeypatch.setattr("interp.ir.record._by_loop", [None] * by_loop)
    cls = type("Pair", (tree.Local,), {"__annotations__": {"new": int}})
    assert [vars(cls(1, 2)) for _ in range(3)] == [{"variable": 1, "new": 2}] * 3
    assert cls.maker() is None if by_loop == 9 else vars(cls.maker()("abc", [2, 0])) == {"variable": "c", "new": "a"}
