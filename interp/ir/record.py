"""What IR classes are made of: records with declared fields, and references that load on demand."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any, Generic, TypeVar, dataclass_transform

    T = TypeVar("T", covariant=True)

    @dataclass_transform(frozen_default=True)
    class Record:
        fields: tuple[str, ...]

    class Lazy(Generic[T]):
        def __init__(self, value: Any) -> None: ...
        def load(self) -> T: ...

    class LazyMap(Mapping[str, T]):
        def __init__(self, entries: Mapping[str, T]) -> None: ...
        def __getitem__(self, name: str) -> T: ...
        def __iter__(self) -> Iterator[str]: ...
        def __len__(self) -> int: ...

else:

    class Record:
        """An immutable value whose fields are its annotations, given to the constructor in that order."""

        fields = ()

        def __init_subclass__(cls):
            cls.fields = cls.fields + tuple(cls.__annotations__)

        def __init__(self, *values):
            self.__dict__.update(zip(self.fields, values, strict=True))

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
