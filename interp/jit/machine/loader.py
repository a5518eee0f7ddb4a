"""Puts assembled code in memory. On Linux x86-64 it needs no LLVM, whose import takes longer than many programs do.

Assembled code is stored as the names that it exports, those that it imports, its fix-ups and its bytes. Where
`elf.prelink` does not know the format there are no fix-ups, and the bytes are an object file for LLVM's loader.
"""

from __future__ import annotations

import ctypes
import marshal
import mmap
from _operator import add
from _struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_word = Struct("<Q").pack
_protect = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
    ("mprotect", ctypes.CDLL(None, use_errno=True))
)
_RUNNABLE = mmap.PROT_READ | mmap.PROT_EXEC
_ALIGNMENT = 64


class Arena:
    """Memory for code, which goes when this object does. Pieces lie side by side, and so share pages and cache sets."""

    def __init__(self, step: int = 1 << 20) -> None:
        self.step = step
        self.maps: list[mmap.mmap] = []
        self.next = self.end = 0

    def reserve(self, size: int) -> int:
        size += -size % _ALIGNMENT
        if self.next + size > self.end:
            self.maps.append(memory := mmap.mmap(-1, max(size, self.step), mmap.MAP_PRIVATE))
            self.next = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            self.end = self.next + len(memory)
        self.next += size
        return self.next - size

    def write(self, address: int, code: bytes) -> None:
        """The first page may hold code that is in use, so it stays runnable meanwhile."""
        start = address - address % mmap.PAGESIZE
        size = address + len(code) - start
        if _protect(start, size, _RUNNABLE | mmap.PROT_WRITE):
            raise OSError("memory cannot be made executable")
        ctypes.memmove(address, code, len(code))
        _protect(start, size, _RUNNABLE)


class Code:
    """Loaded code. Unless it is given an arena, it has memory of its own."""

    def __init__(
        self, assembled: bytes, addresses_of: Callable[[list[str]], list[int]], arena: Arena | None = None
    ) -> None:
        exports, imports, fixups, code = marshal.loads(assembled)
        addresses = addresses_of(imports)
        self.size = len(code)
        self.memory: Any
        if fixups is None:
            from interp.jit.machine.codegen import load_object

            self.memory = load_object(code, dict(zip(imports, addresses, strict=True)))
            self.exports = {name: self.memory.get_function_address(name) for name in exports}
            return
        self.memory = arena or Arena(0)
        self.size, symbols, addends = fixups
        addresses.append(start := self.memory.reserve(self.size))
        words = map(add, map(addresses.__getitem__, symbols), addends)
        self.memory.write(start, code % tuple(map(_word, words)))
        self.exports = {name: start + offset for name, offset in exports.items()}
