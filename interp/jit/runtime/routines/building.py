"""Routines that make texts. They make those in ASCII themselves, from spares, and leave the others to CPython."""

from __future__ import annotations

from interp.framework import arrays
from interp.framework.directives import inline, wrapping_add
from interp.framework.memory import WORD
from interp.jit.ir.stamps import MIN
from interp.jit.machine.llvm import DOUBLE, I1, I32, I64, POINTER, VOID
from interp.jit.runtime import cpython
from interp.jit.runtime.routines.raw import (
    Address,
    Ascii,
    Foreign,
    List,
    Reference,
    Symbol,
    Text,
    TextOrNone,
    are_ascii,
    byte_at,
    bytes_of,
    count_at,
    is_ascii,
    length,
    memset,
    move,
    release,
    retained,
    routine,
    set_byte,
    set_word,
    word_at,
)
from interp.jit.runtime.routines.searching import search
from interp.jit.runtime.shared import LONGEST_SPARE_TEXT, MOST_SPARE_TEXTS

_new_ascii = Foreign("new_ascii", POINTER, I64)
_is_reusable, _capacity = Foreign("is_reusable_text", I1, POINTER), Foreign("text_capacity", I64, I64)
_resize = Foreign("resize_text", VOID, POINTER, I64)
_new_objects = Foreign("new_objects", POINTER, POINTER, I64)
_drop = Foreign("drop", "i1", POINTER)
_from_ordinal = Foreign("PyUnicode_FromOrdinal", POINTER, I32)
_substring = Foreign("PyUnicode_Substring", POINTER, POINTER, I64, I64)
_concatenate = Foreign("PyUnicode_Concat", POINTER, POINTER, POINTER)
_join = Foreign("PyUnicode_Join", POINTER, POINTER, POINTER)
_split = Foreign("PyUnicode_Split", POINTER, POINTER, POINTER, I64)
_replace = Foreign("PyUnicode_Replace", POINTER, POINTER, POINTER, POINTER, I64)
_slice = Foreign("PySequence_GetSlice", POINTER, POINTER, I64, I64)
_new_integer, _new_float = Foreign("PyLong_FromLongLong", POINTER, I64), Foreign("PyFloat_FromDouble", POINTER, DOUBLE)
_repr, _refuse = Foreign("PyObject_Repr", POINTER, POINTER), Foreign("PyErr_BadArgument", I32)
_ascii_characters, _none, _one_none = map(Symbol, ("ascii_characters", "none", "one_none"))
_text_class, _list_class, _tuple_class = map(Symbol, ("text_class", "list_class", "tuple_class"))

_LONGEST_REMADE = 6 * MOST_SPARE_TEXTS
"""Splitting and replacing read a text twice, which pays only while it is short enough for spares to serve."""
_LONGEST_JOINED = 1 << 40
_EACH_BYTE = 0x0101010101010101
_PLACES, _SCALE = 8, 1e8
_ZERO, _MINUS, _POINT = b"0-."


@inline
def _ascii_character(code: int) -> Text:
    return retained(word_at(_ascii_characters() + WORD * code))


@routine(chr)
def character(code: int) -> Text:
    if 0 <= code < 128:
        return _ascii_character(code)
    return _from_ordinal(code if 0 <= code < 0x110000 else -1)


@inline
def _piece(start: Address, size: int) -> Text:
    if size == 1:
        return _ascii_character(byte_at(start))
    made = _new_ascii(size)
    if made != 0:
        move(bytes_of(made), start, size)
    return made


@routine()
def substring(text: Text, start: int, end: int) -> Text:
    """`text[start:end]`, where neither bound is negative."""
    size = min(end, length(text)) - start
    if 0 < size <= LONGEST_SPARE_TEXT and is_ascii(text):
        return _piece(bytes_of(text) + start, size)
    return _substring(text, start, end)


@routine(arrays.text_of)
def text_of(codes: Reference, start: int, count: int) -> Text:
    made, first, index = _new_ascii(count), word_at(codes + cpython.ARRAY_ITEMS) + WORD * start, 0
    while index < count and made != 0:
        set_byte(bytes_of(made) + index, byte_at(first + WORD * index))
        index += 1
    return made


# Numbers


@inline
def _count_digits(magnitude: int) -> int:
    count = 1
    while magnitude > 9:
        magnitude, count = magnitude // 10, count + 1
    return count


@inline
def _write_digits(magnitude: int, end: Address) -> Address:
    """Writes them up to `end`, and gives where they begin."""
    while True:
        end -= 1
        set_byte(end, _ZERO + magnitude % 10)
        if magnitude < 10:
            return end
        magnitude //= 10


@inline
def _shown(box: Reference) -> Text:
    if box == 0:
        return 0
    text = _repr(box)
    release(box)
    return text


@routine()
def text_of_float(number: float) -> Text:
    """`repr`. A decimal of at most 15 digits is the shortest for the float that it rounds to."""
    magnitude = abs(number)
    scaled = int(magnitude * _SCALE + 0.5) if 1e-4 <= magnitude < 1e7 else 0
    if scaled <= 0 or scaled / _SCALE != magnitude:
        return _shown(_new_float(number))
    whole, fraction, places = scaled // 10**_PLACES, scaled % 10**_PLACES + 10**_PLACES, _PLACES
    while places > 1 and fraction % 10 == 0:
        fraction, places = fraction // 10, places - 1
    size = (1 if number < 0.0 else 0) + _count_digits(whole) + 1 + places
    made = _new_ascii(size)
    if made != 0:
        set_byte(bytes_of(made), _MINUS)
        point = _write_digits(fraction, bytes_of(made) + size)  # its leading 1 gives way to the point
        set_byte(point, _POINT)
        _write_digits(whole, point)
    return made


# Joining


@routine()
def join_texts(parts: Address, count: int, numbers: int) -> Text:
    """Joins one part or more. Each is a text or, if its bit in `numbers` is set, an integer to write in decimal."""
    size, index = 0, 0
    while index < count:
        part = word_at(parts + WORD * index)
        if numbers >> (index & 63) & 1:
            if part == MIN:
                return join_in_pairs(parts, count, numbers)
            size += _count_digits(abs(part)) - (part >> 63)
        elif is_ascii(part):
            size += length(part)
        else:
            return join_in_pairs(parts, count, numbers)
        index += 1
    made = _new_ascii(size)
    if made == 0:
        return 0
    end = bytes_of(made) + size
    while index > 0:
        index -= 1
        part = word_at(parts + WORD * index)
        if numbers >> (index & 63) & 1:
            end = _write_digits(abs(part), end)
            if part < 0:
                end -= 1
                set_byte(end, _MINUS)
        else:
            end -= length(part)
            move(end, bytes_of(part), length(part))
    return made


@routine()
def join_in_pairs(parts: Address, count: int, numbers: int) -> Text:
    """The same by CPython: the first part, joined to all the others."""
    if count == 1:
        return _shown(_new_integer(word_at(parts))) if numbers & 1 else retained(word_at(parts))
    head = join_in_pairs(parts, 1, numbers)
    if head == 0:
        return 0
    tail, joined = join_texts(parts + WORD, count - 1, numbers >> 1), 0
    if tail != 0:
        joined = _concatenate(head, tail)
        release(tail)
    release(head)
    return joined


@inline
def _copy(text: Ascii, to: Address) -> Address:
    size = length(text)
    move(to, bytes_of(text), size)
    return to + size


@routine()
def add_texts(left: Text, right: Text) -> Text:
    if not are_ascii(left, right):
        return _concatenate(left, right)
    made = _new_ascii(length(left) + length(right))
    if made != 0:
        _copy(right, _copy(left, bytes_of(made)))
    return made


@routine()
def extend_text(left: Text, right: Text) -> Text:
    """`add_texts`, for a caller that owns `left` and will only release it. If nothing else holds it, it grows."""
    before = length(left)
    after = before + length(right)
    if count_at(left) != 1 or not is_ascii(right) or not _is_reusable(left) or after > _capacity(before):
        return add_texts(left, right)
    _copy(right, bytes_of(left) + before)
    _resize(left, after)
    return retained(left)


@routine(arrays.joined)
def join_items(separator: Text, items: Reference, start: int, count: int) -> TextOrNone:
    cls = word_at(items + cpython.CLASS)
    if cls != _list_class() and cls != _tuple_class():
        return retained(_none())
    first = WORD * start + (
        word_at(items + cpython.ARRAY_ITEMS) if cls == _list_class() else items + cpython.TUPLE_ITEMS
    )
    place, end, size, states = first, first + WORD * count, 0, byte_at(separator + cpython.TEXT_STATE)
    while place < end:
        item = word_at(place)
        if word_at(item + cpython.CLASS) != _text_class():
            return retained(_none())
        size = min(size + length(item) + length(separator), _LONGEST_JOINED)
        place, states = place + WORD, states & byte_at(item + cpython.TEXT_STATE)
    if count == 1:
        return retained(word_at(first))
    if count == 0 or size == _LONGEST_JOINED or states & cpython.TEXT_IS_ASCII == 0:
        chosen = _slice(items, start, start + count)
        if chosen == 0:
            return 0
        joined = _join(separator, chosen)
        release(chosen)
        return joined
    made = _new_ascii(size - length(separator))
    if made != 0:
        to, place = _copy(word_at(first), bytes_of(made)), first + WORD
        while place < end:
            to, place = _copy(word_at(place), _copy(separator, to)), place + WORD
    return made


# Cutting and changing


@routine(str.split)
def split_text(text: Text, delimiter: Text) -> List:
    if length(delimiter) != 1 or length(text) > _LONGEST_REMADE or not are_ascii(text, delimiter):
        return _split(text, delimiter, -1)
    mark, start = byte_at(bytes_of(delimiter)), bytes_of(text)
    at, end, count = start, start + length(text), 1
    while at < end:
        at, count = at + 1, count + int(byte_at(at) == mark)
    pieces = _new_objects(_one_none(), count)
    if pieces == 0:
        return 0
    place = word_at(pieces + cpython.ARRAY_ITEMS)
    while start <= end:
        at = start
        while byte_at(at) != mark and at < end:
            at += 1
        piece = _piece(start, at - start)
        if piece == 0:
            release(pieces)
            return 0
        set_word(place, piece)
        _drop(_none())
        start, place = at + 1, place + WORD
    return pieces


@routine(str.replace)
def replace_text(text: Text, old: Text, new: Text, most: int = -1) -> Text:
    width = length(old)
    if width == 0 or length(text) > _LONGEST_REMADE or not (are_ascii(text, old) and is_ascii(new)):
        return _replace(text, old, new, most)
    start, count = bytes_of(text), 0
    at, end = start, start + length(text)
    while count != most:
        found = search(at, end, old)
        if found == 0:
            break
        at, count = found + width, count + 1
    if count == 0:
        return retained(text)
    made = _new_ascii(length(text) + count * (length(new) - width))
    if made != 0:
        to = bytes_of(made)
        while count > 0:
            gap = search(start, end, old) - start
            move(to, start, gap)
            start, to, count = start + gap + width, _copy(new, to + gap), count - 1
        move(to, start, end - start)
    return made


@inline
def _is_listed(byte: int, listed: Ascii) -> bool:
    at = bytes_of(listed)
    end = at + length(listed)
    while at < end and byte_at(at) != byte:
        at += 1
    return at < end


@inline
def _stripped(text: Ascii, listed: Ascii, left: bool, right: bool) -> Text:
    start = bytes_of(text)
    end = start + length(text)
    while left and start < end and _is_listed(byte_at(start), listed):
        start += 1
    while right and start < end and _is_listed(byte_at(end - 1), listed):
        end -= 1
    return retained(text) if end - start == length(text) else _piece(start, end - start)


@routine(str.strip)
def strip_text(text: Ascii, listed: Ascii) -> Text:
    return _stripped(text, listed, True, True)


@routine(str.lstrip)
def strip_start(text: Ascii, listed: Ascii) -> Text:
    return _stripped(text, listed, True, False)


@routine(str.rstrip)
def strip_end(text: Ascii, listed: Ascii) -> Text:
    return _stripped(text, listed, False, True)


@inline
def _padded(text: Ascii, width: int, filler: Ascii, is_before: bool) -> Text:
    size = length(text)
    if length(filler) != 1:
        return _refuse()
    if width <= size:
        return retained(text)
    made = _new_ascii(width)
    if made != 0:
        memset(bytes_of(made) + (0 if is_before else size), byte_at(bytes_of(filler)), width - size)
        _copy(text, bytes_of(made) + (width - size if is_before else 0))
    return made


@routine(str.rjust)
def pad_start(text: Ascii, width: int, filler: Ascii) -> Text:
    return _padded(text, width, filler, True)


@routine(str.ljust)
def pad_end(text: Ascii, width: int, filler: Ascii) -> Text:
    return _padded(text, width, filler, False)


@inline
def _other_case(word: int, first: int) -> int:
    """Changes the case of the 26 letters from `first`, in each byte. Each sum sets the top bit from one code on."""
    from_first = wrapping_add(word, (0x80 - first) * _EACH_BYTE)
    beyond_last = wrapping_add(word, (0x80 - first - 26) * _EACH_BYTE)
    return word ^ (from_first ^ beyond_last) >> 2 & 0x20 * _EACH_BYTE


@inline
def _recased(text: Ascii, first: int) -> Text:
    size, index = length(text), 0
    if size == 1:
        return _ascii_character(_other_case(byte_at(bytes_of(text)), first))
    made = _new_ascii(size)
    if made == 0:
        return 0
    while index + WORD <= size:
        set_word(bytes_of(made) + index, _other_case(word_at(bytes_of(text) + index), first))
        index += WORD
    while index < size:
        set_byte(bytes_of(made) + index, _other_case(byte_at(bytes_of(text) + index), first))
        index += 1
    return made


@routine(str.lower)
def lower_text(text: Ascii) -> Text:
    return _recased(text, ord("A"))


@routine(str.upper)
def upper_text(text: Ascii) -> Text:
    return _recased(text, ord("a"))
