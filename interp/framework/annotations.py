"""Annotations as text, however their module has them: postponed, evaluated or, from Python 3.14, lazy.

Layouts and the compiler read names, and look them up in the module. Text is what Enso's own modules have, at no cost.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from types import FunctionType
    from typing import Any

_IS_LAZY = sys.version_info >= (3, 14)


def scope_of(module: str | None) -> dict[str, Any]:
    """Where the names in a class's annotations are looked up."""
    return getattr(sys.modules.get(module or ""), "__dict__", {})


def class_annotations(namespace: Mapping[str, Any]) -> dict[str, str]:
    """Those that a class makes itself, less its class variables, given its body's namespace or its `vars`."""
    written = namespace.get("__annotations__")
    if written is None and _IS_LAZY:
        written = _unevaluated(namespace.get("__annotate_func__") or namespace.get("__annotate__"))
    if not written:
        return {}
    texts = {}
    for name, one in written.items():
        text = one if type(one) is str else _text_of(one, scope_of(namespace.get("__module__")))
        if not text.startswith(("ClassVar", "typing.ClassVar")):
            texts[name] = text
    return texts


def function_annotations(function: FunctionType) -> dict[str, str]:
    lazy = _unevaluated(getattr(function, "__annotate__", None))
    return _as_texts(lazy or function.__annotations__, function.__globals__)


def _unevaluated(annotate: Any) -> dict[str, Any] | None:
    """Evaluating them would fail on a name that is yet to be defined."""
    if annotate is None:
        return None
    from annotationlib import Format, call_annotate_function

    return call_annotate_function(annotate, Format.STRING)


def _as_texts(annotations: Mapping[str, Any], scope: Mapping[str, Any]) -> dict[str, str]:
    return {name: one if type(one) is str else _text_of(one, scope) for name, one in annotations.items()}


def _text_of(value: Any, scope: Mapping[str, Any]) -> str:
    """What has no name in the scope reads as `object`, which promises nothing."""
    import types
    import typing

    from interp.framework import arrays

    origin, parts = typing.get_origin(value), typing.get_args(value)
    if isinstance(value, str):
        return value
    if value is None or value is types.NoneType:
        return "None"
    if (origin or value) is typing.ClassVar:
        return "ClassVar"
    if origin in (types.UnionType, typing.Union):
        return " | ".join([_text_of(part, scope) for part in parts])
    if origin is not None:
        alias = next((name for name, known in vars(arrays).items() if known is value), None)
        return alias or f"{_text_of(origin, scope)}[{', '.join([_text_of(part, scope) for part in parts])}]"
    if isinstance(value, type) and value.__module__ == "builtins":
        return value.__name__
    return next((name for name, known in scope.items() if known is value), "object")
