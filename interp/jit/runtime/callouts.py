"""Python functions that residual code calls. They are apart from the compiler, which stored code runs without."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.framework.stack import GuestError


def call_with(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)


def slice_of(bounds: tuple[Any, ...]) -> slice:
    return slice(*bounds)


def guest_error(cls: type[GuestError], value: Any, crossed: Any) -> GuestError:
    error = cls(value)
    if crossed is not None:
        error.crossed = crossed
    return error
