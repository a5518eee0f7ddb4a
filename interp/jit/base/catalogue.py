"""Makes, ahead of time, every stencil that the loaded modules could call for."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Any

from interp.framework.calls import CallTarget
from interp.framework.layout import Slotted
from interp.framework.loops import Loop
from interp.jit.base.stencils import make_stencil
from interp.jit.base.tier import key_of
from interp.jit.runtime.caches import Archive
from interp.jit.runtime.selectors import MOST_WORDS, Selector, has_stencil

Wanted = tuple[Any, type | None, Selector]


def _used_as_values(modules: Sequence[ModuleType]) -> set[str]:
    """The names that the source passes around rather than calls: a function with a second decorator is one."""
    found = set()
    for module in modules:
        with open(module.__file__ or "", encoding="utf-8") as file:
            nodes = list(ast.walk(ast.parse(file.read())))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            if isinstance(node, ast.FunctionDef) and len(node.decorator_list) > 1 and not node.col_offset:
                found.add(node.name)
            elif isinstance(node, ast.Name | ast.Attribute) and type(node.ctx) is ast.Load and node not in called:
                found.add(node.id if isinstance(node, ast.Name) else node.attr)
            elif isinstance(node, ast.alias) and node.asname:
                found.add(node.name)
    return found


class Catalogue:
    def __init__(self, modules: Sequence[ModuleType]) -> None:
        own = [value for module in modules for value in vars(module).values() if _is_from(value, module)]
        self.functions = [value for value in own if has_stencil(value)]
        self.methods: dict[str, list[tuple[FunctionType, type]]] = {}
        for cls in own:
            if isinstance(cls, type) and not getattr(cls, "unplaced_slots", None):
                members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
                for name, member in members.items():
                    if has_stencil(member) and (name in vars(cls) or issubclass(cls, Slotted)):
                        self.methods.setdefault(name, []).append((member, cls))
        self.values = _used_as_values(modules)

    def answering(self, selector: Selector) -> Iterator[Wanted]:
        return ((method, cls, selector) for method, cls in self.methods.get(selector.name, ()))

    def first(self) -> Iterator[Wanted]:
        """What Python enters the base tier by, and the functions and bound methods that nodes hold."""
        yield CallTarget.interpret, CallTarget, Selector("interpret", 2, -1)
        yield from ((Loop.turns, cls, Selector("turns", 2, -1)) for _, cls in self.methods["turns"])
        for function in self.functions:
            if function.__name__ in self.values:
                yield from ((function, None, Selector(None, count + 1, -1)) for count in _arities(function))
        for name in sorted(self.values & self.methods.keys()):
            for method, cls in self.methods[name]:
                yield from ((method, cls, Selector(None, count, -1)) for count in _arities(method))


def _arities(function: FunctionType) -> range:
    most = function.__code__.co_argcount
    return range(most - len(function.__defaults__ or ()), most + 1)


def _is_from(value: Any, module: ModuleType) -> bool:
    return isinstance(value, type | FunctionType) and value.__module__ == module.__name__


def build_all(packages: tuple[str, ...], archive: Archive, on_failure: Callable[[str, Exception], None]) -> int:
    """For the loaded modules whose names start so. Gives how many stencils there are."""
    catalogue = Catalogue([module for name, module in sorted(sys.modules.items()) if name.startswith(packages)])
    pending, keys, selectors = list(catalogue.first()), set(), set[Selector]()
    for function, cls, selector in pending:
        if selector.words > MOST_WORDS or (key := key_of(function, cls, selector)) is None or key in keys:
            continue
        keys.add(key)
        try:
            stored, ev = make_stencil(function, cls, selector, known=archive.get(key))
        except Exception as error:
            on_failure(key, error)
            archive.put(key, b"")
            continue
        if archive.get(key) is None:
            archive.put(key, stored)
        pending += ev.ops.outlined
        for new in ev.ops.selectors - selectors:
            pending += catalogue.answering(new)
        selectors |= ev.ops.selectors
    return len(keys)
