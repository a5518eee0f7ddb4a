"""Functions, thunks and the other things that can be called."""

from __future__ import annotations

from interp.framework.directives import Stable
from interp.framework.records import Record, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from interp.values.types import Module


class Marker(Stable):
    """A value that no program ever sees."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<{self.name}>"


MISSING = Marker("missing")
"""In place of an argument whose default is to be used, or of a variable that is not set yet."""


class Callable(Record):
    """A value of type `Function`."""

    __slots__ = ()
    type_name = "Standard.Base.Function.Function"


class Function(Callable):
    """A closure, perhaps partly applied.

    Its fields are the values that `code` captured, then an argument for each parameter index in `bound`,
    then a thunk for each entry of `left_over`: the arguments that named no parameter.
    """

    __slots__ = ()
    bound: ClassVar[tuple[int, ...]]
    left_over: ClassVar[tuple[str | None, ...]]


@record
class Held(Callable):
    """A function that lacks only arguments with defaults. Reading it from a variable calls it."""

    function: object

    is_rare = True


class Symbol(Callable):
    """`.name`, which finds its method as seen from `module`."""

    __slots__ = ()
    name: ClassVar[str]
    module: ClassVar[Module]


class Autoscoped(Callable):
    """`..Name` with a thunk for each of `argument_names`, waiting for an ascription to say which type is meant."""

    __slots__ = ()
    name: ClassVar[str]
    argument_names: ClassVar[tuple[str | None, ...]]


class Thunk(Record):
    """A suspended argument. Its fields are the values that `code` captured."""

    __slots__ = ()
    has_identity = False


@record
class Ready(Thunk):
    """A suspended argument that needs no computing."""

    value: object


@record
class Failed(Thunk):
    """Takes the place of a lazy field's thunk once that has panicked."""

    payload: object


class TailCall(Record):
    """Returned in place of a result: a request to run `callee` on this record's fields."""

    __slots__ = ()
    has_identity = False
    is_flat = is_only_returned = True
    callee: ClassVar[object]


@record
class Cell(Record):
    """Holds a variable whose own definition mentions it."""

    value: object

    mutable = ("value",)
