"""Reads the line table that LLVM writes for a unit: one program of DWARF 4, in its 32-bit form."""

from __future__ import annotations

from collections.abc import Iterator
from ctypes import string_at
from struct import Struct

_HEADER = Struct("<HIBBBbBB")
_EXTENDED, _COPY, _ADVANCE_ADDRESS, _ADVANCE_LINE, _ADD_CONSTANT = 0, 1, 2, 3, 8
_SET_ADDRESS = 2


def rows(table: int) -> Iterator[tuple[int, int]]:
    """Addresses, and the line that starts at each, from the table at an address. Rows of no line are left out."""
    data = string_at(table + 4, int.from_bytes(string_at(table, 4), "little"))
    _, header_size, _, _, _, line_base, line_range, first_special = _HEADER.unpack_from(data)
    operand_counts = data[_HEADER.size - 1 :]
    program, address, line = iter(data[6 + header_size :]), 0, 1
    for opcode in program:
        if opcode >= first_special:
            advance, lines = divmod(opcode - first_special, line_range)
            address, line = address + advance, line + line_base + lines
        elif opcode == _EXTENDED:
            kind, *operand = [next(program) for _ in range(_number(program))]
            address = int.from_bytes(operand, "little") if kind == _SET_ADDRESS else address
        elif opcode == _ADVANCE_ADDRESS:
            address += _number(program)
        elif opcode == _ADVANCE_LINE:
            line += _number(program, is_signed=True)
        elif opcode == _ADD_CONSTANT:
            address += (255 - first_special) // line_range
        else:
            for _ in range(operand_counts[opcode]):
                _number(program)
        if line and (opcode >= first_special or opcode == _COPY):
            yield address, line


def _number(program: Iterator[int], is_signed: bool = False) -> int:
    """LEB128."""
    value = shift = 0
    for byte in program:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            break
    return value - (1 << shift) if is_signed and value >> (shift - 1) else value
