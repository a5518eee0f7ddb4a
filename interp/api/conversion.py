"""What each value becomes in the other language. Where `foreign python` copies a collection, the API gives a view."""

from __future__ import annotations

import sys
from array import array
from functools import partial
from types import FunctionType

from interp.api import reflection, tables, views
from interp.api.bridge import SHARED, Bridge
from interp.api.failures import explain_result
from interp.builtins.host import values
from interp.builtins.host.scalars import NO_SCALAR, scalar_of
from interp.nodes.sites import Place, value_site
from interp.values.dictionaries import Dictionary
from interp.values.errors import DataflowError, Warned
from interp.values.functions import Callable, Held
from interp.values.vectors import FloatVector, IntVector, Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEEPEST = 10_000
_PACKED = {"d": FloatVector, "q": IntVector}
_TYPE_CODES = {"d": "d", "q": "q", "l": "q"}


def _items_of(value: Any) -> Any:
    """A copy of an array or a buffer, since a vector never changes. None for anything else.

    It is a list, an `array` of words, or a tuple with the one element of an array that has no dimension.
    """
    numpy = sys.modules.get("numpy")
    if numpy is not None and hasattr(type(value), "__array__"):
        if isinstance(value, numpy.generic):  # its buffer is its raw bytes
            return list(value) if isinstance(value, bytes) or value.dtype.names else None
        if not isinstance(value, numpy.ndarray) and getattr(value, "ndim", None) != 1:
            return None
        dtype = getattr(value, "dtype", None)
        if value.ndim == 0:
            return (value[()],)
        if not isinstance(dtype, numpy.dtype) or dtype.kind not in "iufb" or isinstance(value, numpy.ma.MaskedArray):
            return list(value) if hasattr(value, "__iter__") else None
        value = numpy.asarray(value)
        if value.ndim > 1 or dtype.char not in _TYPE_CODES or not dtype.isnative:
            return value.tolist()
    try:
        buffer = memoryview(value)
    except (TypeError, ValueError):
        return None
    if buffer.ndim == 1 and buffer.itemsize == 8 and buffer.format in _TYPE_CODES:
        return array(_TYPE_CODES[buffer.format], buffer.tobytes())
    try:
        return buffer.tolist() if buffer.ndim else (buffer.tolist(),)
    except NotImplementedError:
        return value.tolist() if hasattr(value, "tolist") else list(bytes(buffer))


class Converter(Bridge):
    def to_enso(self, value: Any, depth: int = 0) -> Any:
        if type(value) in SHARED:
            return value
        is_ours = type(value) in (FunctionType, partial) and not hasattr(value, "__wrapped__")  # `wraps` copies marks
        marks = vars(value) if is_ours else {}
        view = marks.get("enso_value", value)
        if isinstance(view, values.GuestObject):
            if view._world is not self.world:
                raise ValueError("This value belongs to another Context.")
            return view._value
        if "enso_method" in marks and (function := self._function_for(*marks["enso_method"])) is not None:
            return function
        if depth > _DEEPEST:
            raise ValueError(f"This value contains itself, or is nested more than {_DEEPEST:,} deep.")
        if isinstance(value, list | tuple | range):
            return vector_of([item if type(item) in SHARED else self.to_enso(item, depth + 1) for item in value])
        if isinstance(value, dict):
            pairs = [(self.to_enso(key, depth + 1), self.to_enso(item, depth + 1)) for key, item in value.items()]
            return values.dictionary_from(self.world, pairs)
        if (scalar := scalar_of(self.world, value)) is not NO_SCALAR:
            return scalar
        if (items := _items_of(value)) is None:
            return values.to_enso(self.world, value)
        if type(items) is array:
            return _PACKED[items.typecode](items, 0, len(items))
        return self.to_enso(items[0] if type(items) is tuple else items, depth + 1)

    def _function_for(self, receiver: views.Value, name: str) -> Any:
        """A method of this world's that has come back from Python, as the function that `receiver.name` is in Enso."""
        world, scope = self.world, self.scope()
        if receiver._world is not world or not reflection.awaits_arguments(world, receiver._value, name, scope):
            return None
        site = world.shared(
            (Converter, name, scope), lambda: value_site(Place(world, scope, world.host.root), (), method=name)
        )
        return site.execute((receiver._value,))

    def to_python(self, value: Any) -> Any:
        bare = value.value if type(value) is Warned else value
        if type(bare) is DataflowError:
            self.fail(explain_result(self.world, bare))
        if isinstance(bare, Vector):
            return views.Vector(self, value)
        if isinstance(bare, Dictionary):
            return views.Dictionary(self, value)
        if isinstance(bare, Callable):
            function = self.callable(bare.function if type(bare) is Held else bare)
            vars(function)["enso_value"] = views.Value(self, value)
            return function
        return values.to_python(self.world, value, lambda _, kept: _view_class(kept)(self, value))


def _view_class(value: Any) -> type[views.Value]:
    return tables.VIEWS.get(getattr(type(value), "type_name", "")) or views.view_class(value)
