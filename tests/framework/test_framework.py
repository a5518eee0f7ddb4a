"""The framework as a public package. This module's annotations are not postponed, as a newcomer's are not."""

import re
import subprocess
import sys
import typing
from pathlib import Path
from typing import ClassVar

import pytest

import interp.framework
from interp.framework import FloatArray, InlineCache, IntArray, Node, ObjectArray, Record, RootNode, record
from interp.jit import create_engine
from interp.jit.base.declarations import Declared, expected_of, slot_of


@record
class Point(Record):
    x: int
    y: float


@record
class Everything(Record):
    unit: ClassVar[str] = "m"
    is_set: bool
    point: Point
    quoted: "Point"
    perhaps: Point | None
    items: tuple[int, ...]
    perhaps_items: tuple[int, ...] | None
    ints: IntArray
    floats: FloatArray
    objects: ObjectArray
    growing: list[object]


class Leaf(Node, final=True):
    pass


class Branch(Node):
    limit: ClassVar[int] = 3
    other_limit: typing.ClassVar[int] = 4
    count: int
    leaf: Leaf
    perhaps: Leaf | None
    child: Node
    cache: InlineCache[Leaf]

    def visit(self, point: Point | None, numbers: list[int]) -> None:
        pass


def test_numbers_in_a_record_are_unboxed():
    assert [(field.name, field.kind) for field in Point.layout] == [("x", int), ("y", float)]
    assert Point(1, 2.5).fields() == (1, 2.5)


def test_a_field_promises_just_what_its_annotation_does():
    declared = {field.name: field.declared for field in Everything.layout}
    assert declared.pop("perhaps") is not Point and declared.pop("perhaps_items") != "tuple"
    assert list(declared.values()) == ["bool", Point, Point, "tuple", "IntArray", "FloatArray", "ObjectArray", "list"]
    assert Everything.unit == "m"


def test_annotations_of_a_node_are_its_slots():
    assert Branch.__slots__ == ("count", "leaf", "perhaps", "child", "cache")
    assert (Branch().count, Branch.limit, Branch.other_limit) == (0, 3, 4)
    leaf = Declared(frozenset([Leaf]))
    assert [slot_of(Branch, name, False)[1] for name in Branch.__slots__[1:]] == [
        leaf,
        Declared(frozenset([Leaf, type(None)])),
        Declared(base=Node, likely=Node),
        Declared(frozenset([InlineCache]), entry=leaf),
    ]
    assert [expected_of(Branch.visit, index).classes for index in (1, 2)] == [(Point, type(None)), ()]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_a_lazy_annotation_may_name_what_is_not_defined():
    @record
    class Link(Record):
        size: int
        rest: Link | Undefined  # noqa: F821

    assert [field.kind for field in Link.layout] == [int, object]


def length_of(number: int) -> int:
    return len(str(number))


class Stretch(RootNode):
    def execute(self, arguments):
        point = Point(arguments[0], 0.5)
        return length_of(point.x) + point.x


def test_a_record_is_removed_and_the_result_of_a_boundary_is_known():
    engine, units = create_engine(jit_threshold=4, verify=True), []
    engine.listeners.append(lambda kind, event: kind == "compilation" and units.append(event))
    root = Stretch(engine, "stretch", None)
    assert [engine.run(root, n) for n in range(5, 12)] == [6, 7, 8, 9, 10, 12, 13]
    (unit,) = units
    assert unit.virtual_objects == 1 and [name for name, _ in unit.calls.root.boundaries] == ["length_of"]


def test_the_page_lists_just_the_exported_names():
    page = (Path(__file__).parents[2] / "docs" / "framework.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\| (`.*?) \|", page.partition("## The names")[2], re.MULTILINE)
    assert sorted(re.findall(r"\w+", " ".join(cells))) == sorted(interp.framework.__all__)
    assert all(hasattr(interp.framework, name) for name in interp.framework.__all__)


def test_the_package_loads_nothing_until_asked_and_never_the_compiler():
    script = """
import sys, interp.framework
print([name for name in sys.modules if name.startswith("interp.framework.")])
from interp.framework import *
print([name for name in sys.modules if name.startswith(("interp.jit", "llvmlite"))])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n[]\n"
