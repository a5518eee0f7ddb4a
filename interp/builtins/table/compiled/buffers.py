"""The memory of a Polars series as a Python `array`, which is what compiled code knows how to index.

Addresses come from Arrow's C stream interface, so nothing here depends on NumPy or on Polars' internals.
"""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterator
from ctypes import CFUNCTYPE, POINTER, byref, c_int, c_int64, c_void_p
from typing import Any

import polars as pl

from interp.framework.memory import KNOWN_BUILD, OBJECT_HEAD, WORD, set_word
from interp.values.vectors import FloatVector, IntVector, Vector

_LENGTH, _ITEMS = OBJECT_HEAD, OBJECT_HEAD + WORD
"""Where an `array` keeps the two."""

_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Stream(ctypes.Structure):
    _fields_ = [("get_schema", c_void_p), ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p))]


class Chunk(ctypes.Structure):
    """An `ArrowArray` of numbers or Booleans. Its buffers last as long as it does."""

    _fields_ = [
        *[(name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")],
        ("buffers", POINTER(c_void_p)),
        ("children", c_void_p),
        ("dictionary", c_void_p),
        ("release", ctypes.PYFUNCTYPE(None, c_void_p)),
        ("private_data", c_void_p),
    ]

    def __del__(self, byref: Any = byref) -> None:
        if self.release:
            self.release(byref(self))

    @property
    def address(self) -> int:
        """Of the first number."""
        return (self.buffers[1] or 0) + self.offset * WORD  # type: ignore[no-any-return]

    def numbers(self, code: str) -> array[Any]:
        if not KNOWN_BUILD:
            return array(code, ctypes.string_at(self.address, self.length * WORD))
        borrowed = _Borrowed(code)
        borrowed.chunk = self
        set_word(id(borrowed) + _ITEMS, self.address)
        set_word(id(borrowed) + _LENGTH, self.length)
        return borrowed

    def bits(self, buffer: int) -> array[int]:
        """A copy of a bitmap, padded to whole words. The first row's bit is at `offset % 8`."""
        size = (self.offset % 8 + self.length + 7) // 8
        return array("q", ctypes.string_at(self.buffers[buffer] + self.offset // 8, size) + bytes(-size % WORD))


class _Borrowed(array):  # type: ignore[type-arg]
    """An array whose items are a chunk's. It must never be resized, and it lets go of them before it is freed."""

    __slots__ = ("chunk",)
    chunk: Chunk

    def __del__(self, set_word: Any = set_word, length: int = _LENGTH, items: int = _ITEMS) -> None:
        set_word(id(self) + length, 0)
        set_word(id(self) + items, 0)


def chunks_of(series: pl.Series) -> Iterator[Chunk]:
    capsule = series.__arrow_c_stream__()
    stream = _Stream.from_address(_capsule_pointer(capsule, b"arrow_array_stream"))
    while stream.get_next(byref(stream), byref(chunk := Chunk())) == 0 and chunk.release:
        yield chunk


def only_chunk(series: pl.Series) -> Chunk:
    """Of a series that has rows. Several are copied into one."""
    return next(chunks_of(series.rechunk()))


class Blank:
    """A new series, to be filled in through `chunk` before anything else sees it."""

    def __init__(self, length: int, dtype: Any) -> None:
        # Only a computed series is sure to have a buffer of its own: constant ones may share theirs.
        if dtype == pl.Boolean:
            self._series = pl.Series([True, False]).extend_constant(True, length).rechunk().head(length)
        else:
            self._series = pl.int_range(length, dtype=pl.Int64, eager=True)
        self._dtype = dtype
        self.chunk = only_chunk(self._series)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._series.__arrow_c_stream__(requested_schema)

    def fill(self, source: array[Any], start: int, size: int) -> Blank:
        """Copies `size` bytes, from the item at `start` on."""
        ctypes.memmove(self.chunk.buffers[1], source.buffer_info()[0] + start * WORD, size)
        return self

    def finished(self) -> pl.Series:
        """Importing the buffer anew makes Polars forget what it knew of the old contents, such as their order."""
        series = pl.Series(self)
        return series.reinterpret(dtype=pl.Float64) if self._dtype == pl.Float64 else series


def series_of(vector: Vector) -> pl.Series:
    """The numbers of a vector that holds them unboxed, and is not empty."""
    blank = Blank(vector.length, pl.Int64 if type(vector) is IntVector else pl.Float64)
    return blank.fill(vector.items, vector.start, vector.length * WORD).finished()


def series_of_bits(words: array[int], length: int) -> pl.Series:
    return Blank(length, pl.Boolean).fill(words, 0, (length + 7) // 8).finished()


def bits_of(booleans: pl.Series) -> array[int]:
    """Of a series that has rows and no null: a bit for each from the first on, then zeros to the end of a word."""
    padding = pl.Series([False] * (64 - len(booleans) % 64))
    return only_chunk(pl.concat([booleans, padding])).bits(1)  # two chunks are copied into one with no offset


def unboxed_vector(series: pl.Series) -> Vector:
    """A copy of a series of numbers that has no null."""
    code, kind = ("q", IntVector) if series.dtype == pl.Int64 else ("d", FloatVector)
    items: array[Any] = array(code)
    for chunk in chunks_of(series):
        items += chunk.numbers(code)
    return kind(items, 0, len(items))  # type: ignore[no-any-return]
