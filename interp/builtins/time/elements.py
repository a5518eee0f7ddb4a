"""The pieces that a pattern is compiled to. Each prints a part of a moment and parses it back.

They are nodes, so a format that the compiler knows becomes machine code for just that pattern. Reading gives the
position after what was read, or `~position` of a mismatch.
"""

from __future__ import annotations

from interp.builtins.printing.powers import ten_to
from interp.builtins.time.fields import FIELDS, NANO, NANOS, Field
from interp.framework.arrays import peek
from interp.framework.directives import assume_class, boundary, code_point, inline
from interp.framework.nodes import ConditionProfile, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from interp.builtins.time.fields import Found, Moment

_TWO_DIGITS = tuple([f"{number:02}" for number in range(100)])
_ZERO, _NINE, _PLUS, _MINUS = b"09+-"


@inline
def item_of(items: tuple[Any, ...], index: int, cls: type) -> Any:
    item = peek(items, index)
    assume_class(item, cls)
    return item


@inline
def _has_at(text: str, position: int, spelling: str) -> bool:
    if len(spelling) == 1:
        return position < len(text) and code_point(text, position) == code_point(spelling, 0)
    return text.startswith(spelling, position)


class Element(Node):
    size = 1
    """How many fields and literal characters it has."""

    def lacking(self, moment: Moment) -> str | None:
        """The name of a field that it would print, and that the moment does not have."""
        return None

    def print(self, moment: Moment) -> str:
        raise NotImplementedError

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        raise NotImplementedError

    @boundary
    def fields(self) -> Iterator[Field]:
        return iter(())


class Literal(Element):
    """Prints its first spelling and accepts any."""

    def __init__(self, *spellings: str) -> None:
        self.spellings, self.size = spellings, len(spellings[0])

    def print(self, moment: Moment) -> str:
        return self.spellings[0]

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        for spelling in self.spellings:
            if _has_at(text, position, spelling):
                return position + len(spelling), found
        return ~position, found


class OneField(Element):
    def __init__(self, field: Field) -> None:
        self.field = field

    def read(self, text: str, position: int) -> tuple[Any, int]:
        raise NotImplementedError

    def value_in(self, moment: Moment) -> Any:
        return self.field.of(moment[self.field.part])

    def lacking(self, moment: Moment) -> str | None:
        return self.field.name if moment[self.field.part] is None else None

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        value, end = self.read(text, position)
        if end < 0:
            return end, found
        earlier = self.field.get(found)
        if earlier is None:
            return end, self.field.put(found, value)
        return (end if earlier == value else ~position), found

    @boundary
    def fields(self) -> Iterator[Field]:
        return iter((self.field,))


class Number(OneField):
    reserved: int
    """The digits to leave for the numbers that follow with nothing between, as in `yyyyMMdd`."""

    def __init__(self, field: str, least: int, most: int = 19) -> None:
        super().__init__(FIELDS[field])
        self.least, self.most = least, most
        self.is_padded = ConditionProfile()

    def print(self, moment: Moment) -> str:
        return self.digits_of(self.value_in(moment))

    def digits_of(self, number: int) -> str:
        if self.least == 2 and number < 100:
            return item_of(_TWO_DIGITS, number, str)
        if self.least > 1 and self.is_padded.test(number < 10 ** (self.least - 1)):
            return str(number).rjust(self.least, "0")
        return str(number)

    def read(self, text: str, position: int) -> tuple[Any, int]:
        end, limit, value = position, min(len(text), position + self.most + self.reserved), 0
        while end < limit and _ZERO <= code_point(text, end) <= _NINE:
            value = value * 10 + code_point(text, end) - _ZERO
            end += 1
        end -= self.reserved
        return value // 10**self.reserved, (end if end - position >= self.least else ~position)


class Year(Number):
    """From a width of four, a longer year needs its sign."""

    def __init__(self, field: str, least: int, most: int = 19) -> None:
        super().__init__(field, least, most)
        self.is_signed = ConditionProfile()

    def print(self, moment: Moment) -> str:
        year = self.value_in(moment)
        if self.is_signed.test(year < 0 or (self.least >= 4 and year >= 10**self.least)):
            return ("-" if year < 0 else "+") + self.digits_of(abs(year))
        return self.digits_of(year)

    def read(self, text: str, position: int) -> tuple[Any, int]:
        sign = code_point(text, position) if position < len(text) else 0
        if self.is_signed.test(sign == _PLUS or sign == _MINUS):
            year, end = Number.read(self, text, position + 1)
            return (-year if sign == _MINUS else year), end
        year, end = Number.read(self, text, position)
        return year, (~position if end - position > self.least >= 4 else end)


class ShortYear(Number):
    """Two digits, standing for one of the hundred years up to `last`."""

    def __init__(self, field: str, last: int) -> None:
        super().__init__(field, 2, 2)
        self.last = last

    def print(self, moment: Moment) -> str:
        return self.digits_of(abs(self.value_in(moment)) % 100)

    def read(self, text: str, position: int) -> tuple[Any, int]:
        year, end = Number.read(self, text, position)
        return self.last - (self.last - year) % 100, end


class Fraction(Number):
    def __init__(self, least: int, most: int) -> None:
        super().__init__(NANO.name, least, most)

    def print(self, moment: Moment) -> str:
        number, width = self.value_in(moment) // 10 ** (9 - self.most), self.most
        while width > self.least and number % 10 == 0:
            number, width = number // 10, width - 1
        return str(ten_to(width) + number)[1:]

    def read(self, text: str, position: int) -> tuple[Any, int]:
        number, end = Number.read(self, text, position)
        return (number * ten_to(9 - (end - position)) if end >= 0 else 0), end


class Sequence(Element):
    def __init__(self, *elements: Element) -> None:
        self.elements, self.size = elements, 1 + sum(element.size for element in elements)
        self.steps = tuple([(element, ConditionProfile()) for element in elements])
        following = 0
        for element in reversed(elements):
            if isinstance(element, Number):
                element.reserved, following = following, following + element.least
            else:
                following = 0

    def lacking(self, moment: Moment) -> str | None:
        for element in self.elements:
            name = element.lacking(moment)
            if name is not None:
                return name
        return None

    def print(self, moment: Moment) -> str:
        text = ""
        for element in self.elements:
            text += element.print(moment)
        return text

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        given = found
        for element, matches in self.steps:
            position, found = element.parse(text, position, found)
            if not matches.test(position >= 0):
                return position, given
        return position, found

    @boundary
    def fields(self) -> Iterator[Field]:
        return (field for element in self.elements for field in element.fields())


class Optional(Sequence):
    """Is printed if the value has its fields, and parsed if all of it matches."""

    def lacking(self, moment: Moment) -> str | None:
        return None

    def print(self, moment: Moment) -> str:
        return Sequence.print(self, moment) if Sequence.lacking(self, moment) is None else ""

    def parse(self, text: str, position: int, found: Found) -> tuple[int, Found]:
        end, found = Sequence.parse(self, text, position, found)
        return (position if end < 0 else end), found


class OptionalFraction(Optional):
    """A point and as many digits as are needed, or nothing for a whole second."""

    def __init__(self) -> None:
        super().__init__(Literal("."), Fraction(1, 9))

    def print(self, moment: Moment) -> str:
        return Sequence.print(self, moment) if NANO.of(moment[NANOS]) != 0 else ""
