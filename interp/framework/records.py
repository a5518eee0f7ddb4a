"""Records: CPython objects with a fixed layout, which machine code reads, allocates and frees in place.

A record class is an ordinary class with `__slots__`, whose `int`, `float` and `bool` slots are then told
to hold the bare number. References come first, so freeing any record is one loop. A class with fields is
never subclassed: the exact class of a record says everything about it, and a type test is one comparison.

The compiler keeps an immutable record virtual for as long as it can. A record with a mutable field is
allocated where the program makes it, unless its class says `may_stay_virtual`.
"""

from __future__ import annotations

from interp.framework import memory
from interp.framework.annotations import class_annotations, scope_of
from interp.framework.directives import Stable
from interp.framework.layout import Slotted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any, ClassVar, TypeVar, dataclass_transform

    C = TypeVar("C", bound=type)
else:

    def dataclass_transform():
        return lambda decorator: decorator


_Function: Any = type(lambda: None)
_UNBOXED = {"int": int, "Count": int, "float": float, "bool": bool}

Count = int
"""Annotates a field that holds a length or an index from 0, so that adding two cannot overflow."""

LARGEST_WORDS = 254
"""Larger records are allocated and freed by CPython."""

MOST_DESCRIBED = 20
"""The base tier makes and reads records of up to this many fields without knowing their classes."""

TAGS: dict[type, int] = {object: 0, int: 1, float: 2, bool: 3}

MAX_LAYOUTS = 8
"""How many layouts one family may have. The last is the one that boxes everything."""


class Field:
    __slots__ = ("declared", "kind", "mutable", "name", "offset")

    def __init__(self, name: str, kind: type, mutable: bool = False, declared: object = None) -> None:
        self.name = name
        self.kind = kind
        self.mutable = mutable
        self.declared = declared
        """The record class that the annotation names, or else the annotation's text."""
        self.offset = 0


class Record:
    __slots__ = ()

    layout: ClassVar[tuple[Field, ...]]
    has_identity: ClassVar[bool] = True
    """False promises that nobody compares instances with `is`, so the compiler may copy them."""
    may_stay_virtual: ClassVar[bool] = False
    """For a record with mutable fields, says that it is often assigned to and dropped without having been shared."""
    is_variable: ClassVar[bool] = False
    """For one of those, says that loops assign to it, and had better keep its fields in registers."""
    code: ClassVar[Any] = None
    """For closures, what calling one runs. The inliner tells functions apart by it."""
    sole: ClassVar[Any] = None
    """The only instance, for a class that has just one."""
    is_rare: ClassVar[bool] = False
    """Code often tests for this class and seldom finds it, so the compiler remembers where it has been ruled out."""
    is_only_returned: ClassVar[bool] = False
    """Set on a base class, promises that no instance is an argument, an element, or a field of anything but its kin."""
    is_flat: ClassVar[bool] = False
    """Set on a base class, promises that all its subclasses are direct ones, which makes `isinstance` cheap."""

    if TYPE_CHECKING:

        def __init__(self, *values: Any) -> None: ...
        def fields(self) -> tuple[Any, ...]: ...


RARE_CLASSES: list[type] = []
_serials = iter(range(1, 1 << 62))
_accessors: dict[int, tuple[CodeType, CodeType]] = {}


def _accessor_code(count: int) -> tuple[CodeType, CodeType]:
    if count not in _accessors:
        names = [f"f{index}" for index in range(count)]
        scope: dict[str, Any] = {}
        exec(
            f"def __init__(self, {', '.join(names)}): {''.join(f'self.{name} = {name}; ' for name in names)}pass\n"
            f"def fields(self): return ({''.join(f'self.{name}, ' for name in names)})",
            scope,
        )
        _accessors[count] = scope["__init__"].__code__, scope["fields"].__code__
    return _accessors[count]


def _define(name: str, bases: tuple[type, ...], namespace: dict[str, Any], layout: tuple[Field, ...]) -> Any:
    names = tuple([field.name for field in layout])
    initialise, read = (_Function(code.replace(co_names=names), {}) for code in _accessor_code(len(names)))
    cls = type(name, bases, {**namespace, "__slots__": names, "__init__": initialise, "fields": read, "layout": layout})
    if cls.__dictoffset__ or cls.__weakrefoffset__:
        raise TypeError(f"every base class of the record {name} needs `__slots__ = ()`")
    read.__dict__["reads"] = cls
    cls.creation_order = next(_serials)  # type: ignore[attr-defined]
    end = memory.OBJECT_HEAD
    for field in sorted(layout, key=lambda field: (field.kind is not object, field.kind is bool)):
        field.offset = end
        end += 1 if field.kind is bool else memory.WORD
        if memory.KNOWN_BUILD:
            memory.move_slot(cls, field.name, field.kind, field.offset)
    if memory.KNOWN_BUILD:
        words = -(-end // memory.WORD)
        memory.set_word(id(cls) + memory.TYPE_BASIC_SIZE, words * memory.WORD)
        if layout and words <= LARGEST_WORDS:
            memory.set_word(id(cls) + memory.TYPE_SPARE_WORD, _shape_word(layout))
    return cls


def _shape_word(layout: tuple[Field, ...]) -> int:
    """From the low end: 16 bits for the count of references, a 1, and whether any can change, which is enough to free
    an instance; then 5 bits for the count of fields and 2 for the kind of each, or else zeros."""
    references = [field.mutable for field in layout if field.kind is object]
    word = any(references) << 17 | 1 << 16 | len(references)
    if len(layout) <= MOST_DESCRIBED:
        word |= len(layout) << 18 | sum([TAGS[field.kind] << 23 + 2 * at for at, field in enumerate(layout)])
    return word


def fields_of(cls: Any, record: Any) -> tuple[Any, ...]:
    """Promises that the record is of this class."""
    return cls.fields(record)


def place_of(cls: Any, name: str) -> int:
    """For `field_at`: the offset and tag of a word that never changes, or zero for any other attribute."""
    field = next((field for field in getattr(cls, "layout", ()) if field.name == name), None)
    is_word = field is not None and not field.mutable and field.kind is not bool and memory.KNOWN_BUILD
    return field.offset | TAGS[field.kind] if field and is_word else 0


def field_at(record: Any, name: str, place: int) -> Any:
    """`getattr`, with no search in the base tier. Promises that `place` is `place_of` this record's class."""
    return getattr(record, name)


def with_defaults(cls: Any, values: list[Any]) -> list[Any] | None:
    """A value for each field of a record that is made from these, or None if they are too few or too many."""
    defaults, missing = cls.__init__.__defaults__ or (), len(cls.layout) - len(values)
    return [*values, *defaults[len(defaults) - missing :]] if 0 <= missing <= len(defaults) else None


@dataclass_transform()
def record(cls: C) -> C:
    """Turns a subclass of `Record` into a record class with its annotations as fields, in that order.

    The last fields may have defaults. The class attribute `mutable` names the fields that may be assigned. Compiled
    code trusts a field annotated with `str`, a record class or an array type to hold exactly that.
    """
    namespace = {key: value for key, value in vars(cls).items() if key not in ("__dict__", "__weakref__")}
    mutable = namespace.get("mutable", ())
    scope = scope_of(cls.__module__)
    layout = tuple(
        Field(name, _UNBOXED.get(annotation, object), name in mutable, _declared(annotation, scope))
        for name, annotation in class_annotations(namespace).items()
    )
    defaults = tuple([namespace.pop(field.name) for field in layout if field.name in namespace])
    made = _define(cls.__name__, cls.__bases__, namespace, layout)
    made.__init__.__defaults__ = defaults or None
    if made.is_rare:
        RARE_CLASSES.append(made)
    return made


def _declared(annotation: str, scope: dict[str, Any]) -> object:
    if "|" in annotation.rpartition("]")[2]:
        return annotation  # `tuple[int] | None` is no promise of a tuple
    named = scope.get(annotation)
    return named if isinstance(named, type) and issubclass(named, Record) else annotation.partition("[")[0]


class Family(Stable):
    """Immutable record classes, made on demand, that differ only in which of their fields are unboxed.

    The fields are named `f0`, `f1` and so on. `attributes` become class attributes of each layout.
    """

    def __init__(self, name: str, base: type[Record], size: int, /, **attributes: object) -> None:
        self.name = name
        self.base = base
        self.size = size
        self.attributes = attributes
        self.layouts: dict[tuple[type, ...], type[Record]] = {}

    def layout(self, kinds: tuple[type, ...]) -> type[Record]:
        if kinds not in self.layouts and len(self.layouts) >= MAX_LAYOUTS - 1:
            kinds = (object,) * self.size
        if kinds not in self.layouts:
            fields = tuple([Field(f"f{index}", kind) for index, kind in enumerate(kinds)])
            cls = self.layouts[kinds] = _define(self.name, (self.base,), {**self.attributes, "family": self}, fields)
            if not kinds:
                cls.sole = cls()
        return self.layouts[kinds]

    def make(self, values: tuple[Any, ...]) -> Any:
        """A record in the tightest layout, for callers that have no `Allocator` of their own."""
        cls = self.layout(tuple(map(kind_of, values)))
        return cls(*values) if values else cls.sole


def kind_of(value: object) -> type:
    """How a value can be held: as a 64-bit `int`, a `float`, a `bool`, or a reference to an `object`."""
    cls = type(value)
    if cls is int:
        return int if -0x8000000000000000 <= value <= 0x7FFFFFFFFFFFFFFF else object  # type: ignore[operator]
    return cls if cls is float or cls is bool else object


def widen_kinds(kinds: tuple[type, ...] | None, values: tuple[Any, ...]) -> tuple[type, ...]:
    """The tightest kinds that hold `values` and whatever `kinds` held."""
    if kinds is None:
        return tuple(map(kind_of, values))
    return tuple([kind if kind is kind_of(value) else object for kind, value in zip(kinds, values, strict=True)])


class Allocator(Slotted, final=True):
    """One place that makes records of a family. Its layout starts tight, and only ever loosens."""

    def __init__(self, family: Family, on_loosened: Callable[[], None] | None = None) -> None:
        self.family = family
        self.on_loosened = on_loosened
        self.cls: Any = None
        self.sole: Any = None
        self.accepted: set[tuple[type, ...]] = set()

    def make(self, values: tuple[Any, ...]) -> Any:
        if tuple(map(type, values)) in self.accepted:
            try:
                return self.cls(*values) if values else self.cls.sole
            except OverflowError:
                pass
        previous = self.cls
        kinds = previous and tuple([field.kind for field in previous.layout])
        self.cls = self.family.layout(widen_kinds(kinds, values))
        self.sole = self.cls.sole
        self.accepted.add(tuple(map(type, values)))
        if previous not in (None, self.cls) and self.on_loosened is not None:
            self.on_loosened()
        return self.cls(*values) if values else self.cls.sole
