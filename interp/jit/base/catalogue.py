"""Makes, ahead of time, every stencil that the loaded modules could call for."""

from __future__ import annotations

import ast
import marshal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from interp.framework.calls import CallTarget
from interp.framework.layout import Slotted
from interp.framework.loops import Loop
from interp.jit.base.keys import key_of, wanted_by
from interp.jit.base.makers import Makers
from interp.jit.base.stencils import make_stencil
from interp.jit.forks import cores
from interp.jit.frontend.stored import store
from interp.jit.machine import codegen
from interp.jit.machine.jobs import Job
from interp.jit.runtime import entries
from interp.jit.runtime.caches import Archive
from interp.jit.runtime.selectors import MOST_WORDS, Selector, has_stencil

if TYPE_CHECKING:
    from interp.jit.base.keys import Wanted

Made = tuple[bytes, bytes, list[str], list[tuple[Any, ...]], str | None]
"""A stencil; a digest of what LLVM was given; the keys that it calls and the selectors that it sends; why it failed."""

_LISTING = "catalogue"
"""The archive's entry that has the digest for each key."""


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

    def readable(self) -> set[FunctionType]:
        """What a compilation may need the flow graph of."""
        methods = [method for named in self.methods.values() for method, _ in named]
        return {*self.functions, *methods, *filter(has_stencil, vars(entries).values())}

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


class _Builder:
    """Makes a stencil for a key. LLVM is not asked for what it has assembled for the `earlier` archive."""

    def __init__(self, earlier: Archive | None) -> None:
        self.earlier = earlier
        self.keys = {digest: key for key, digest in _listed_in(earlier).items()}
        self.digest = b""

    def make(self, key: str) -> Made:
        try:
            stored, ev = make_stencil(*wanted_by(key), assemble=self._assemble)
        except Exception as error:
            return b"", b"", [], [], repr(error)
        return stored, self.digest, _keys_of(ev.ops.outlined), list(map(tuple, ev.ops.selectors)), None

    def _assemble(self, job: Job, verify: bool) -> bytes:
        self.digest = codegen.digest(job)
        stored = self.earlier and self.digest in self.keys and self.earlier.get(self.keys[self.digest])
        return marshal.loads(stored)[0] if stored else codegen.assemble(job, verify)


def _listed_in(archive: Archive | None) -> dict[str, bytes]:
    listing = archive and archive.get(_LISTING)
    return marshal.loads(listing) if listing else {}


def _keys_of(calls: Iterable[Wanted]) -> list[str]:
    return [key for call in calls if call[2].words <= MOST_WORDS and (key := key_of(*call))]


def count_if_complete(archive: Archive) -> int:
    """How many stencils `build_all` put there, or 0 unless all are still sound."""
    listed = _listed_in(archive)
    return len(listed) if all(archive.get(key) is not None for key in listed) else 0


def build_all(
    packages: tuple[str, ...], archive: Archive, earlier: Archive | None, on_failure: Callable[[str, str], None]
) -> int:
    """For the loaded modules whose names start so, on every core. Gives how many stencils there are."""
    catalogue = Catalogue([module for name, module in sorted(sys.modules.items()) if name.startswith(packages)])
    digests = dict.fromkeys(_keys_of(catalogue.first()), b"")
    pending, selectors, builder = list(digests), set[object](), _Builder(earlier)
    makers = Makers(builder.make, count if (count := cores()) > 1 else 0)
    try:
        while pending or makers.asked:
            while pending and makers.ask(pending[-1]):
                pending.pop()
            for key, made in makers.answers(wait=True) if makers.asked else [(pending.pop(), None)]:
                stored, digests[key], called, sent, failure = made or builder.make(key)
                archive.put(key, stored)
                if failure:
                    on_failure(key, failure)
                for selector in set(sent) - selectors:
                    selectors.add(selector)
                    called += _keys_of(catalogue.answering(Selector(*selector)))
                pending += (new := dict.fromkeys([one for one in called if one not in digests], b""))
                digests |= new
    finally:
        makers.stop()
    store(catalogue.readable(), archive)
    archive.put(_LISTING, marshal.dumps(digests))
    return len(digests)
