"""Reduces an x86-64 ELF object file to one block of bytes and the words in it that `loader` has to fill in."""

from __future__ import annotations

from functools import cache
from struct import Struct, pack_into, unpack_from
from typing import NamedTuple

FORMAT = 3
"""Of `Prelinked`. It is part of the name of kept code."""

_X86_64 = b"\x7fELF\x02\x01", 62
_SECTION, _SYMBOL, _RELOCATION = Struct("<IIQQQQIIQQ"), Struct("<IBBHQQ"), Struct("<QIIq")
_PROGRAM_BITS, _SYMBOLS, _RELOCATIONS = 1, 2, 4
_WRITABLE, _IN_MEMORY = 1, 2
_ABSOLUTE, _RELATIVE, _CALL, _THROUGH_TABLE = (1,), (2, 4), 4, (9, 41, 42)
_JUMP_THROUGH_NEXT_WORD = bytes.fromhex("ff2502000000cccc")
_GLOBAL = 1


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


Fixups = tuple[int, list[int], list[int]]
"""The block's size; for each hole an import, or -1 for the block's start; and for each an addend."""

Prelinked = tuple[dict[str, int], list[str], Fixups, bytes]
"""Offsets by name; imported names; fix-ups; and the block as a template for `%`, which fills all its holes at once."""


def prelink(data: bytes) -> Prelinked | None:
    """None for any other kind of file, and for one that needs more than this does."""
    if (data[:6], *unpack_from("<H", data, 18)) != _X86_64:
        return None
    (table,), (count, titles) = unpack_from("<Q", data, 40), unpack_from("<HH", data, 60)
    sections = [_Section(*_SECTION.unpack_from(data, table + at * _SECTION.size)) for at in range(count)]

    def contents(section: _Section) -> bytes:
        return data[section.offset : section.offset + section.size]

    block, starts, exports = bytearray(), {}, {}
    for index, section in enumerate(sections):
        if section.flags & _WRITABLE:
            return None
        if is_lines := data.startswith(b".debug_line\0", sections[titles].offset + section.name):
            exports["lines"] = len(block)
        if is_lines or (section.flags & _IN_MEMORY and section.kind == _PROGRAM_BITS):
            block += bytes(-len(block) % max(section.alignment, 1))
            starts[index] = len(block)
            block += contents(section)
    listing = next(section for section in sections if section.kind == _SYMBOLS)
    names = contents(sections[listing.link])
    symbols = [
        (names[name : names.index(0, name)].decode(), info >> 4, starts.get(home, 0) + value if home else None)
        for name, info, _, home, value, _ in _SYMBOL.iter_unpack(contents(listing))
    ]
    imports: dict[str, int] = {}
    fixups = []

    @cache
    def word_for(name: str) -> int:
        """Holds the address of an import. The word before it jumps there."""
        block.extend(bytes(-len(block) % 8) + _JUMP_THROUGH_NEXT_WORD + bytes(8))
        fixups.append((len(block) - 8, imports.setdefault(name, len(imports)), 0))
        return len(block) - 8

    for section in sections:
        if section.kind == _RELOCATIONS and section.info in starts:
            for offset, kind, symbol, addend in _RELOCATION.iter_unpack(contents(section)):
                (name, _, place), offset = symbols[symbol], starts[section.info] + offset
                if kind in _ABSOLUTE:
                    target = (imports.setdefault(name, len(imports)), addend) if place is None else (-1, place + addend)
                    fixups.append((offset, *target))
                elif kind in _RELATIVE and place is not None:
                    pack_into("<i", block, offset, place + addend - offset)
                elif place is None and (kind == _CALL or kind in _THROUGH_TABLE):
                    pack_into("<i", block, offset, word_for(name) - 8 * (kind == _CALL) + addend - offset)
                else:
                    return None
    exports |= {name: place for name, binding, place in symbols if binding == _GLOBAL and place is not None}
    return exports, list(imports), *_with_holes(bytes(block), sorted(fixups))


def _with_holes(block: bytes, fixups: list[tuple[int, int, int]]) -> tuple[Fixups, bytes]:
    starts = [0, *[offset + 8 for offset, _, _ in fixups]]
    ends = [*[offset for offset, _, _ in fixups], len(block)]
    template = b"%b".join([block[start:end].replace(b"%", b"%%") for start, end in zip(starts, ends, strict=True)])
    return (len(block), [fixup[1] for fixup in fixups], [fixup[2] for fixup in fixups]), template
