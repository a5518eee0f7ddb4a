"""What each value becomes in the other language. Where `foreign python` copies a collection, the API gives a view."""

from __future__ import annotations

from array import array
from types import FunctionType
from typing import Any

from interp.api import views
from interp.api.bridge import SHARED, Bridge
from interp.api.failures import explain_result
from interp.builtins import host_values
from interp.builtins.dictionaries import dictionary_of
from interp.values.dictionaries import Dictionary
from interp.values.errors import DataflowError, Warned
from interp.values.functions import Callable, Held
from interp.values.vectors import FloatVector, IntVector, Vector, vector_of

_DEEPEST = 10_000
_PACKED = {"d": ("d", FloatVector), "q": ("q", IntVector), "l": ("q", IntVector)}


class Converter(Bridge):
    def to_enso(self, value: Any, depth: int = 0) -> Any:
        if type(value) in SHARED:
            return value
        view = vars(value).get("enso_value") if type(value) is FunctionType else value
        if isinstance(view, host_values.GuestObject):
            if view._world is not self.world:
                raise ValueError("This value belongs to another Context.")
            return view._value
        if depth > _DEEPEST:
            raise ValueError(f"This value contains itself, or is nested more than {_DEEPEST:,} deep.")
        if isinstance(value, list | tuple | range):
            return vector_of([item if type(item) in SHARED else self.to_enso(item, depth + 1) for item in value])
        if isinstance(value, dict):
            pairs = [(self.to_enso(key, depth + 1), self.to_enso(item, depth + 1)) for key, item in value.items()]
            return dictionary_of(self.world, pairs)
        try:
            buffer = memoryview(value)
        except (TypeError, ValueError):
            return host_values.to_enso(self.world, value)
        return self._from_buffer(value, buffer, depth + 1)

    def _from_buffer(self, value: Any, buffer: memoryview, depth: int) -> Any:
        """Always a copy, since a vector never changes."""
        if hasattr(value, "mask"):  # the buffer of a masked array still holds what is masked out
            return self.to_enso(value.tolist(), depth)
        if buffer.ndim == 1 and buffer.itemsize == 8 and buffer.format in _PACKED:
            code, kind = _PACKED[buffer.format]
            return kind(array(code, buffer.tobytes()), 0, len(buffer))
        try:
            plain: Any = buffer.tolist()
        except NotImplementedError:
            plain = buffer.obj.tolist() if hasattr(buffer.obj, "tolist") else bytes(buffer)
        if type(plain) is type(value):  # a long double, which no Python class can hold
            return host_values.to_enso(self.world, float(value) if buffer.format == "g" else value)
        return self.to_enso(plain, depth)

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
        return host_values.to_python(self.world, value, lambda _, kept: views.Value(self, value))
