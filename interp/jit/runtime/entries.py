"""The outermost functions of a unit and of a stencil. Deoptimisation resumes them, without the compiler."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.framework.calls import RootNode


def whole_unit(root: RootNode, arguments: tuple[Any, ...]) -> Any:
    return leave_unit(root.execute_as_unit(arguments))


def leave_unit(result: Any) -> Any:
    return result


def whole_stencil(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return leave_stencil(enter_stencil(function, arguments))


def enter_stencil(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)


def leave_stencil(result: Any) -> Any:
    return result
