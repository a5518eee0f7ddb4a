"""Writes a unit's trail (see `trails`): a step for each read that the evaluator made, and for each of its constants.

A *way* to an object is a function and its arguments, each of which needs a way in turn. Most come from the reads. The
unit's own root and the classes in its caches were not read from anything, so the language is asked for their origins.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from operator import getitem
from types import FunctionType, MethodType, NoneType
from typing import TYPE_CHECKING, Any

from interp.framework.calls import CallTarget, DirectCall, IndirectCall, RootNode, Signature
from interp.framework.directives import Stable
from interp.framework.layout import Slotted, is_reassigned
from interp.framework.loops import Loop, LoopRoot
from interp.framework.nodes import BranchProfile, ConditionProfile, InlineCache, Memo, Node, Uninitialized
from interp.framework.records import TAGS, Allocator, Family, Record
from interp.jit.storage import regrowth, trails
from interp.jit.storage.names import name_of
from interp.jit.storage.packing import Nameless

if TYPE_CHECKING:
    from interp.framework.engine import Origins, Way
    from interp.jit.storage.trails import Step

_PLAIN = frozenset((NoneType, bool, int, float, str, bytes))
_HAVE_ORIGINS = (Stable, Record, InlineCache, type)
_PARTS_OF_A_TREE = (Node, Allocator, Family, InlineCache, tuple, MethodType)
_LEAD_BACK = frozenset(("replaced", "parent", "loops", "position", "first_link"))
_FLAGS = frozenset(((BranchProfile, "taken"), (Memo, "is_generic")))
_PARTS_OF_A_TARGET = ("root", "entry", "signature", "speculation_log")

_is_reassigned = cache(is_reassigned)


def is_plain(value: object) -> bool:
    return type(value) in _PLAIN or (type(value) is tuple and all(map(is_plain, value)))


def _is_hint(value: object) -> bool:
    return value in TAGS if isinstance(value, type) else is_plain(value)


def _tags(signature: Signature) -> tuple[bytes | None, int | None]:
    arguments = None if signature.arguments is None else bytes(map(TAGS.__getitem__, signature.arguments))
    return arguments, None if signature.result is None else TAGS[signature.result]


class Blazer:
    """`known` has the globals of modules by `id`. Of `given`, only the first is the same in any run."""

    def __init__(self, known: dict[int, tuple[str, str]], given: Sequence[Any], origins: Origins) -> None:
        self.known = known
        self.given = given
        self.origins = origins
        self.steps: list[Step] = []
        self.is_lasting = True
        """A later run could follow the trail, and not only the process that this one is a fork of."""
        self.indices: dict[int, int] = {}
        self.ways: dict[int, list[Way]] = {}
        self.held: list[Any] = []
        self.sought: set[int] = set()
        self.searched: set[RootNode] = set()
        self.described: set[int] = set()

    def retrace(self, target: CallTarget, reads: Iterable[tuple[Any, ...]]) -> None:
        """Each read is a value, and then the way that gave it.

        A pure function is called again, as its answer may depend on the process. A node's own may instead answer from
        its profiles, and then code is right for any answer.
        """
        self._index(target)
        self._describe(target)
        seen = set()
        for read in reads:
            if (key := (id(read[2]), read[3]) if read[1] is getattr else tuple(map(id, read))) not in seen:
                seen.add(key)
                if read[1] is getattr:
                    self._read_attribute(read[2], read[3], read[0])
                elif not (_is_hint(read[0]) and read[2:] and isinstance(read[2], Node)):
                    self._read(read[1:], read[0])

    def share(self, value: Any) -> int | None:
        """The index of the step that gives a value, or None if there is no way to it."""
        if id(value) in self.indices or id(value) in self.ways or isinstance(value, _HAVE_ORIGINS):
            try:
                return self._index(value)
            except Nameless:
                pass
        return None

    # What was read

    def _read_attribute(self, holder: Any, name: str, value: Any) -> None:
        cls = type(value)
        if cls is MethodType and value.__self__ is holder and getattr(type(holder), name, None) is value.__func__:
            return
        if cls is Uninitialized:
            return self._offer(value, (regrowth.unbuilt, holder, name))
        may_change = value is None or value is False or cls is int
        if may_change and isinstance(holder, Slotted) and _is_reassigned(type(holder), name):
            return None  # code for a node's first state, or for one count, is right in all that follow
        return self._read(self._way_to_part(holder, name, value), value)

    def _way_to_part(self, holder: Any, name: str, value: Any) -> Way:
        if not isinstance(holder, Slotted):
            return getattr, holder, name
        if (type(holder), name) in _FLAGS and value:
            return regrowth.flagged, holder, name
        if type(holder) is Memo and name == "entries":
            return regrowth.remembered, holder, tuple([arguments for arguments, _ in value])
        return self.origins.of_part(holder, name, value) or (getattr, holder, name)

    def _read(self, way: Way, value: Any) -> None:
        if type(value) not in _PLAIN and id(value) not in self.indices:
            if self._name(value) is not None or (isinstance(value, type) and self._index_by_origin(value)):
                self._index(value)
        self._step(way, value)
        self._describe(value)

    def _describe(self, value: Any) -> None:
        """Adds what the compiler takes from a value for itself, with no read."""
        cls = type(value)
        if cls in _PLAIN or id(value) in self.described:
            return
        self.described.add(id(value))
        if cls is tuple or cls is MethodType or cls is FunctionType:
            for way, part in self._parts(value):
                self._offer(part, way) if self._name(value) else self._read(way, part)
        elif cls is InlineCache:
            self._describe_cache(value)
        elif cls is ConditionProfile:
            self._step((regrowth.counted, value, value.trues, value.falses), None)
        elif cls is BranchProfile and value.taken:
            self._step((regrowth.flagged, value, "taken"), True)
        elif cls is Allocator and value.cls is not None:
            self._read((getattr, value, "family"), value.family)
            self._step((regrowth.allocating, value, value.cls), None)
        elif cls is Family:
            for way, part in self._parts(value):
                self._offer(part, way)
        elif cls is DirectCall:
            self._describe_call(value)
        elif cls is IndirectCall:
            self._step((getattr, value, "signature"), value.signature)
            self._step((regrowth.signed, value.signature, *_tags(value.signature)), None)
        elif cls is CallTarget:
            self._step((regrowth.called, value, value.calls, value.base_cases, *_tags(value.signature)), None)
            for name in _PARTS_OF_A_TARGET:
                self._offer(getattr(value, name), (getattr, value, name))
            self._offer_body(value.root)
            self._offer(value.root.failed_speculations(), (getattr, value.root.profiled.target, "speculation_log"))

    def _offer_body(self, root: RootNode) -> None:
        is_built = type(root.body) is not Uninitialized
        self._offer(root.body, (getattr if is_built else regrowth.unbuilt, root, "body"))

    def _describe_cache(self, inline: InlineCache) -> None:
        for index, (key, entry) in enumerate(inline.items()):
            self._offer(key, (regrowth.key_of, inline, index))
            if len(inline) <= inline.limit:
                self._read((getitem, inline, key), entry)
            else:
                self._offer(entry, (getitem, inline, key))

    def _describe_call(self, call: DirectCall) -> None:
        target = call.target
        if target.root is target.root.original and id(target) not in self.indices:
            self._step((regrowth.unsplit_target, call), target)
        self._read((regrowth.calling, call, target, call.count), target)

    # Ways

    def _offer(self, value: Any, way: Way) -> None:
        if type(value) not in _PLAIN and id(value) not in self.indices:
            self.held.append(value)
            self.ways.setdefault(id(value), []).append(way)

    def _parts(self, holder: Any) -> Iterator[tuple[Way, Any]]:
        if type(holder) is tuple:
            yield from [((getitem, holder, index), item) for index, item in enumerate(holder)]
        elif type(holder) is MethodType:
            yield from [((getattr, holder, name), getattr(holder, name)) for name in ("__func__", "__self__")]
        elif type(holder) is FunctionType:
            if "directive" in holder.__dict__:
                yield (getattr, holder, "__qualname__"), holder.__qualname__
                for index, cell in enumerate(holder.__closure__ or ()):
                    yield (regrowth.cell_of, holder, index), cell.cell_contents
        elif type(holder) is InlineCache:
            yield from [((getitem, holder, key), entry) for key, entry in holder.items()]
        elif type(holder) is Family:
            yield from [((regrowth.attribute_of, holder, name), part) for name, part in holder.attributes.items()]
        else:
            for name, kind in type(holder).slot_kinds.items():
                if kind is object and name not in _LEAD_BACK and (part := getattr(holder, name, None)) is not None:
                    if isinstance(part, _PARTS_OF_A_TREE) and not isinstance(part, RootNode | Uninitialized):
                        yield self._way_to_part(holder, name, part), part

    def _search(self, root: RootNode) -> None:
        """Offers a way to each part of a tree."""
        if root not in self.searched:
            self.searched.add(root)
            pending: list[Any] = [root]
            seen = {id(root)}
            for holder in pending:
                for way, part in self._parts(holder):
                    if id(part) not in seen:
                        seen.add(id(part))
                        self._offer(part, way)
                        if isinstance(part, _PARTS_OF_A_TREE) and not isinstance(part, RootNode):
                            pending.append(part)

    def _origin(self, value: Any) -> Way | RootNode | None:
        """A way to the value, or the root in whose tree it is."""
        if type(value) is CallTarget:
            root = value.root
            if type(root) is LoopRoot:
                return regrowth.loop_target, root.loop, root.skeletons, root.name, root.location
            if value.split_by is not None:
                return regrowth.split_target, value.split_by
            is_clone = root.is_builtin and root.owner is not root
            return (regrowth.unsplit_target, value.callers[0]) if is_clone else (getattr, root, "target")
        if isinstance(value, RootNode) and self._origin(value.target) != (getattr, value, "target"):
            return getattr, value.target, "root"
        if isinstance(value, DirectCall | Loop):
            return value.root
        if isinstance(value, type) and type(family := vars(value).get("family")) is Family:
            return regrowth.layout_of, family, bytes([TAGS[field.kind] for field in value.layout])  # type: ignore[attr-defined]
        if isinstance(value, Record) and type(value).sole is value:
            return getattr, type(value), "sole"
        return self.origins.of(value)

    def _ways_to(self, value: Any) -> Iterator[Way]:
        """Those that last come first."""
        offered = self.ways.get(id(value), [])
        yield from [way for way in offered if way[0] is not regrowth.key_of]
        before = len(offered)
        if isinstance(origin := self._origin(value) if isinstance(value, _HAVE_ORIGINS) else None, RootNode):
            self._search(origin)
        elif origin is not None:
            yield origin
        yield from self.ways.get(id(value), [])[before:]  # also from a search for one of the origin's arguments
        if type(value) is tuple:
            yield regrowth.tuple_of, *value
        elif type(value) is MethodType:
            yield MethodType, value.__func__, value.__self__

    # Steps

    def _name(self, value: Any) -> tuple[str, str] | None:
        return self.known.get(id(value)) or name_of(value)

    def _add(
        self, value: Any, kind: int, a: Any, b: Any = None, test: tuple[int, Any] = (trails.ANYTHING, None)
    ) -> int:
        self.held.append(value)
        self.steps.append((kind, a, b, *test))
        return self.indices.setdefault(id(value), len(self.steps) - 1)

    def _index_by_origin(self, value: Any) -> bool:
        if id(value) not in self.sought:
            self.sought.add(id(value))
            try:
                for way in self._ways_to(value):
                    try:
                        self._step(way, value)
                        return True
                    except Nameless:
                        pass
            finally:
                self.sought.remove(id(value))
        return False

    def _index(self, value: Any) -> int:
        if id(value) in self.indices:
            return self.indices[id(value)]
        if (name := None if type(value) in _PLAIN else self._name(value)) is not None:
            return self._add(value, trails.GLOBAL, *name)
        if is_plain(value):
            return self._add(value, trails.VALUE, value)
        if value is self.given[0]:
            return self._add(value, trails.GIVEN, 0)
        if self._index_by_origin(value):
            return self.indices[id(value)]
        for index, other in enumerate(self.given):
            if other is value:
                self.is_lasting = False
                return self._add(value, trails.GIVEN, index)
        for way in self.ways.get(id(value), ()) if id(value) not in self.sought else ():
            if way[0] is regrowth.key_of:
                self.is_lasting = False
                return self._step(way, value)
        raise Nameless(f"a {type(value).__name__}: {value!r:.80}")

    def _step(self, way: Way, value: Any) -> int:
        function, *arguments = way
        head: tuple[int, Any, Any]
        if function is getattr:
            head = trails.ATTRIBUTE, self._index(arguments[0]), arguments[1]
        elif function is getitem and type(arguments[0]) is tuple:
            head = trails.ITEM, self._index(arguments[0]), arguments[1]
        else:
            count = len(arguments)
            while count and is_plain(arguments[count - 1]):
                count -= 1
            objects = tuple(map(self._index, arguments[:count]))
            head = trails.CALL, self._index(function), (objects, tuple(arguments[count:]))
        return self._add(value, head[0], head[1], head[2], self._test(value))

    def _test(self, value: Any) -> tuple[int, Any]:
        cls = type(value)
        if cls in _PLAIN:
            return (trails.PRINTS_AS, repr(value)) if cls is float else (trails.EQUAL, value)
        if cls is tuple:
            return trails.OF_LENGTH, len(value)
        if cls is not MethodType and id(value) in self.indices:
            return trails.SAME, self.indices[id(value)]
        return trails.OF_CLASS, cls.__name__
