"""What IR classes are made of: records with declared fields, and references that load on demand."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import Any, Generic, TypeVar, dataclass_transform

    T = TypeVar("T", covariant=True)

    @dataclass_transform(frozen_default=True)
    class Record:
        fields: tuple[str, ...]

        @classmethod
        def maker(cls) -> Callable[[list[Any], Sequence[int]], Record] | None: ...

    class Lazy(Generic[T]):
        def __init__(self, value: Any) -> None: ...
        def load(self) -> T: ...

    class LazyMap(Mapping[str, T]):
        def __init__(self, entries: Mapping[str, T]) -> None: ...
        def __getitem__(self, name: str) -> T: ...
        def __iter__(self) -> Iterator[str]: ...
        def __len__(self) -> int: ...

else:
    _TEMPLATES = {
        "init": "def made(self, {names}): pass; {assignments}",
        "make": "def made(values, indices): self = new(cls); [{names}] = indices; {picks}; return self",
    }
    _codes = {}
    _by_loop = [None] * 600
    """One is taken for each record that a loop builds. A program that needs so few would not repay generating code."""

    def _generated(kind, cls):
        """A function that assigns the fields by name, which is four times as quick as a loop and makes no `__dict__`.

        Classes with as many fields share its bytecode.
        """
        count = len(cls.fields)
        names = [f"f{at}" for at in range(count)]
        if (kind, count) not in _codes:
            assignments = "; ".join([f"self.{name} = {name}" for name in names])
            picks = "; ".join([f"self.{name} = values[{name}]" for name in names]) or "pass"
            exec(_TEMPLATES[kind].format(names=", ".join(names), assignments=assignments, picks=picks), scope := {})
            _codes[kind, count] = scope["made"].__code__
        code = _codes[kind, count]
        code = code.replace(co_names=code.co_names[: len(code.co_names) - count] + cls.fields)
        return type(_generated)(code, {"new": object.__new__, "cls": cls})

    class Record:
        """An immutable value whose fields are its annotations, given to the constructor in that order."""

        fields = ()

        def __init_subclass__(cls):
            cls.fields = cls.fields + tuple(cls.__annotations__)
            cls.__init__ = Record.__init__

        def __init__(self, *values):
            if _by_loop:
                del _by_loop[-1:]
                for name, value in zip(self.fields, values, strict=True):
                    setattr(self, name, value)
            else:
                type(self).__init__ = _generated("init", type(self))
                self.__init__(*values)

        @classmethod
        def maker(cls):
            """A function from a list, and the index in it of each field's value, to a record. None at first."""
            return None if _by_loop else _generated("make", cls)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(repr(getattr(self, name)) for name in self.fields)})"

    class Lazy:
        """A reference whose `load` may decode its target, afresh on each call."""

        def __init__(self, value):
            self.value = value

        def load(self):
            return self.value

    class LazyMap(dict):
        """A mapping from names whose look-ups may decode the entry."""
