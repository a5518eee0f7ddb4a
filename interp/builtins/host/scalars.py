"""Python's numbers, times and missing values, and those of NumPy and pandas, as Enso's own.

A value can be of a library's class only if somebody has imported that library, so none is imported here.
"""

from __future__ import annotations

import sys

from interp.nodes.world import BASE, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DECIMAL = BASE + "Data.Decimal.Decimal"
NO_SCALAR: Any = object()

_FINER_THAN_PYTHON = ("ns", "ps", "fs", "as")


def scalar_of(world: World, value: Any) -> Any:
    """`NO_SCALAR` if Enso has no such value."""
    modules, nanoseconds = sys.modules, 0
    pandas, masked = modules.get("pandas"), modules.get("numpy.ma")
    if any([value is getattr(*place, None) for place in [(pandas, "NA"), (pandas, "NaT"), (masked, "masked")]]):
        return None
    if isinstance(value, getattr(modules.get("numpy"), "generic", ())):
        value, nanoseconds = _from_numpy(modules["numpy"], value)
    if value is None or type(value) is bool:
        return value
    for shared in (int, float, str):
        if isinstance(value, shared):
            return str.__str__(value) if shared is str else shared(value)  # type: ignore[arg-type]
    if "decimal" in modules and isinstance(value, modules["decimal"].Decimal):
        return world.invoke(world.type(DECIMAL), "new", str(value))
    if "datetime" in modules:
        from interp.builtins.time import python

        if isinstance(value, python.CLASSES):
            nanoseconds += getattr(value, "nanosecond", 0) + getattr(value, "nanoseconds", 0)  # pandas has these
            if (converted := python.from_python(world, value, nanoseconds)) is not value:
                return converted
    return NO_SCALAR


def _from_numpy(numpy: Any, value: Any) -> tuple[Any, int]:
    """Python's own value, and the nanoseconds that it cannot hold."""
    kind, nanoseconds = value.dtype.kind, 0
    if kind not in "mM":
        return float(value) if kind == "f" else value.item(), 0
    if numpy.datetime_data(value.dtype)[0] in _FINER_THAN_PYTHON and not numpy.isnat(value):
        microseconds, nanoseconds = divmod(int(value.astype(f"{kind}8[ns]").astype("i8")), 1000)
        value = type(value)(microseconds, "us")
    plain = value.item()
    return NO_SCALAR if type(plain) is int else plain, nanoseconds  # a count of months, or a year beyond 9999
