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

_PACKED = {"d": ("d", FloatVector), "q": ("q", IntVector), "l": ("q", IntVector)}


class Converter(Bridge):
    def to_enso(self, value: Any) -> Any:
        if type(value) in SHARED:
            return value
        view = vars(value).get("enso_value") if type(value) is FunctionType else value
        if isinstance(view, host_values.GuestObject):
            if view._world is not self.world:
                raise ValueError("This value belongs to another Context.")
            return view._value
        if isinstance(value, list | tuple | range):
            return vector_of(map(self.to_enso, value))
        if isinstance(value, dict):
            return dictionary_of(self.world, [(self.to_enso(key), self.to_enso(item)) for key, item in value.items()])
        try:
            buffer = memoryview(value)
        except (TypeError, ValueError):
            return host_values.to_enso(self.world, value)
        return self._from_buffer(buffer)

    def _from_buffer(self, buffer: memoryview) -> Any:
        """Always a copy, since a vector never changes."""
        if buffer.ndim == 1 and buffer.itemsize == 8 and buffer.format in _PACKED:
            code, kind = _PACKED[buffer.format]
            return kind(array(code, buffer.tobytes()), 0, len(buffer))
        try:
            return self.to_enso(buffer.tolist())
        except NotImplementedError:
            return self.to_enso(buffer.obj.tolist()) if hasattr(buffer.obj, "tolist") else self.to_enso(bytes(buffer))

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
