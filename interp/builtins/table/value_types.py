"""The types of columns: `Value_Type` as Python sees it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

from interp.builtins.table import guest
from interp.nodes.world import World


class ValueType(NamedTuple):
    kind: str
    """The name of the constructor."""
    size: int | None = None
    """The bits of a number, the characters of a text, or the precision of a decimal."""
    option: Any = None
    """Whether a text's length varies, the scale of a decimal, or whether a date and time has a zone."""

    @property
    def is_integer(self) -> bool:
        """Of 64 bits or fewer."""
        return self.kind in ("Integer", "Byte")

    @property
    def is_whole(self) -> bool:
        """An integer of any size."""
        return self.is_integer or (self.kind == "Decimal" and self.option == 0)

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("Integer", "Byte", "Float", "Decimal")

    @property
    def is_text(self) -> bool:
        return self.kind == "Char"

    @property
    def has_date(self) -> bool:
        return self.kind in ("Date", "Date_Time")

    @property
    def has_time(self) -> bool:
        return self.kind in ("Time", "Date_Time")

    @property
    def bounds(self) -> tuple[int, int]:
        """The least and the greatest value of an integer type."""
        half = 1 << (self.size or 64) - 1
        return -half, half - 1

    def to_guest(self, world: World) -> Any:
        return world.shared((ValueType, self), lambda: self._atom(world))

    def _atom(self, world: World) -> Any:
        values: tuple[Any, ...] = ()
        if self.kind in ("Integer", "Float"):
            values = (guest.atom(world, f"Value_Type.Bits.Bits_{self.size}"),)
        elif self.kind == "Date_Time":
            values = (self.option,)
        elif self.is_text and self.size is not None:
            values = (world.atom("Data.Numbers.Positive_Integer.Value", self.size), self.option)
        elif self.kind in _TWO_FIELDS:
            values = (self.size, self.option)
        return guest.atom(world, f"Value_Type.Value_Type.{self.kind}", *values)


_TWO_FIELDS = ("Decimal", "Char", "Binary", "Unsupported_Data_Type")

BOOLEAN, DATE, TIME, MIXED = map(ValueType, ("Boolean", "Date", "Time", "Mixed"))
BYTE = ValueType("Byte", 8)
INT16, INT32, INTEGER = (ValueType("Integer", bits) for bits in (16, 32, 64))
FLOAT = ValueType("Float", 64)
DECIMAL = ValueType("Decimal")
BIG_INTEGER = ValueType("Decimal", None, 0)
CHAR = ValueType("Char", None, True)
DATE_TIME = ValueType("Date_Time", None, True)


def from_guest(atom: Any) -> ValueType:
    kind, values = guest.tag(atom), guest.fields(atom)
    if kind in ("Integer", "Float"):
        return ValueType(kind, int(guest.tag(values[0])[-2:]))
    if kind == "Date_Time":
        return ValueType(kind, None, values[0])
    if kind == "Char" and values[0] is not None:
        values[0] = guest.field(values[0], "integer")
    return BYTE if kind == "Byte" else ValueType(kind, *values)


def requested(value: Any) -> ValueType | None:
    """What an argument of `Value_Type | Auto` asks for. `Auto` is None."""
    return None if guest.type_name(value) == "Auto" else from_guest(value)


def stored_as(wanted: ValueType) -> ValueType | None:
    """The nearest type that a column can have, if there is one."""
    if wanted.kind == "Decimal":
        return BIG_INTEGER if wanted.option == 0 else DECIMAL
    if wanted.kind in ("Binary", "Unsupported_Data_Type"):
        return None
    return {"Float": FLOAT, "Date_Time": DATE_TIME}.get(wanted.kind, wanted)


def reconcile(left: ValueType, right: ValueType) -> ValueType:
    """The narrowest type that holds the values of both. It may be `MIXED`."""
    if left == right:
        return left
    if left.is_integer and right.is_integer:
        return left if (left.size or 0) > (right.size or 0) else right
    if left.is_numeric and right.is_numeric:
        if FLOAT in (left, right):
            return FLOAT
        return BIG_INTEGER if left.is_whole and right.is_whole else DECIMAL
    if left.is_text and right.is_text:
        return ValueType("Char", left.size and right.size and max(left.size, right.size), True)
    return MIXED


def common_type(types: Iterable[ValueType]) -> ValueType:
    return reduce(reconcile, types)


def are_comparable(left: ValueType, right: ValueType) -> bool:
    """Whether values of the two may be ordered. Those of a mixed column are judged one by one."""
    return MIXED in (left, right) or left.kind == right.kind or (left.is_numeric and right.is_numeric)
