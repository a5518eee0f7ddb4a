"""Arithmetic modulo 2^64 and its divisors, as in hashes and generators of random numbers.

The low word of a sum, a product or a bitwise operation depends only on the low words of its operands. So an integer
that may have outgrown a word remembers its `Origin`, and a mask or a remainder does that work again on words. The big
integers are then dead code, unless something else needs them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from interp.framework.calls import UNSIGNED_WORDS
from interp.framework.directives import truncated_quotient, truncated_remainder, wrapping_add, wrapping_multiply
from interp.jit.escape.heap import scalar_kind
from interp.jit.evaluator.intrinsics.routines import call_routine
from interp.jit.evaluator.operations import Operations
from interp.jit.ir.speculations import Speculation
from interp.jit.ir.ssa import Dynamic, Integer, Op
from interp.jit.ir.stamps import MAX
from interp.jit.ir.values import Choice, Value
from interp.jit.runtime.routines.integers import NEGATIVE, UNSIGNED, WIDER, breadth, low_word, unsigned_integer

Function = Callable[..., Any]

_MODULUS = 1 << 64
CONGRUENT = frozenset[Function]((operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor))
_LONGEST_CHAIN = 32


class Origin:
    """`value` is `function(*operands)`. With no function, it is its low word read as unsigned."""

    def __init__(self, value: Value, function: Function | None, operands: tuple[Value, ...], depth: int) -> None:
        self.value = value
        self.function = function
        self.operands = operands
        self.depth = depth


def origin_of(ops: Operations, value: Value) -> Origin | None:
    return ops.ir.path.facts.get(("origin", id(value)))


def note_origin(ops: Operations, value: Value, function: Function | None, operands: tuple[Value, ...]) -> Value:
    depth = 1 + max([origin.depth for one in operands if (origin := origin_of(ops, one))], default=0)
    if isinstance(value, Dynamic) and scalar_kind(value) is object and depth <= _LONGEST_CHAIN:
        origin = Origin(value, function, operands, depth)
        for one in value, *[leaf for leaf in ops.ir.leaves(value) if type(leaf) is Op and leaf.kind is object]:
            ops.ir.path.facts.setdefault(("origin", id(one)), origin)
    return value


def reduce_on_words(ops: Operations, function: Function, number: Value, other: Value) -> Value:
    """`function(number, other)` from the number's low word, or `NotImplemented`. They are not both words."""
    if function is operator.and_:
        is_bounded = _is_mask(ops, number) or _is_mask(ops, other)
        is_bounded = is_bounded or _assume(ops, UNSIGNED, other) or _assume(ops, UNSIGNED, number)
        return _unsigned(ops, function, number, other) if is_bounded else NotImplemented
    if function is operator.or_ or function is operator.xor:
        return _unsigned(ops, function, number, other) if _assume(ops, UNSIGNED, number, other) else NotImplemented
    if type(other) is not int or other < 1:
        return NotImplemented
    if function is truncated_remainder and other <= _MODULUS and other & (other - 1) == 0:
        return _unsigned(ops, operator.and_, number, other - 1) if _assume(ops, WIDER, number) else NotImplemented
    if function is operator.rshift and other < 64 and _assume(ops, UNSIGNED, number):
        return ops.compute(operator.and_, ops.compute(function, _low(ops, number), other), (_MODULUS >> other) - 1)
    if function in (truncated_remainder, truncated_quotient) and 1 < other <= MAX and origin_of(ops, number):
        if _assume(ops, UNSIGNED, number):
            is_quotient, words = function is truncated_quotient, (_low(ops, number), other)
            stamp = ops.ir.lattice.integer(0, (_MODULUS - 1) // other if is_quotient else other - 1)
            return ops.ir.pure("unsigned_quotient" if is_quotient else "unsigned_remainder", words, int, stamp)
    return NotImplemented


def _is_mask(ops: Operations, value: Any) -> bool:
    return 0 <= value < _MODULUS if type(value) is int else scalar_kind(value) is int and ops.ir.range_of(value)[0] >= 0


def _unsigned(ops: Operations, bitwise: Function, left: Value, right: Value) -> Value:
    """For a result that is known to lie from 0 to below 2^64."""
    word = ops.compute(bitwise, _low(ops, left), _low(ops, right))
    if type(word) is int:
        return word % _MODULUS
    is_small = ops.holds(operator.ge, word, 0)
    outcomes = ops.ir.either(is_small, lambda: word, lambda: call_routine(ops, unsigned_integer, word, is_total=True))
    return note_origin(ops, ops.heap.join(outcomes), None, (word,))


def _low(ops: Operations, value: Any) -> Integer:
    """As a signed word."""
    if type(value) is int:
        return wrapping_add(value, 0)
    if scalar_kind(value) is int:
        return value
    if (known := ops.ir.path.facts.get(("low word", id(value)))) is not None:
        return known
    word: Any
    if (origin := origin_of(ops, value)) is not None:
        word = _on_words(ops, origin.function, *[_low(ops, one) for one in origin.operands])
    elif type(value) is Choice:
        word = ops.heap.each(value, lambda option: _low(ops, option))
    else:
        word = call_routine(ops, low_word, value)
    ops.held.append(value)
    ops.ir.path.facts["low word", id(value)] = word
    return word


def _on_words(ops: Operations, function: Function | None, *words: Integer) -> Value:
    if function is operator.sub:
        return ops.compute(wrapping_add, words[0], ops.compute(wrapping_multiply, words[1], -1))
    wrapping: dict[object, Function] = {operator.add: wrapping_add, operator.mul: wrapping_multiply}
    return words[0] if function is None else ops.compute(wrapping.get(function, function), *words)


def _assume(ops: Operations, widest: int, *values: Value) -> bool:
    """Speculates that numbers are not negative and have at most this breadth. A sum is not negative if no part is."""
    log = ops.speculations.of_function()
    sources, pending = {}, [*values]
    while pending:
        if id(one := pending.pop()) not in sources:
            sources[id(one)] = one, (origin := origin_of(ops, one))
            if origin is not None and origin.function is not None:
                if widest == UNSIGNED or origin.function is operator.sub:
                    return False
                pending += origin.operands
    given = [one for one, origin in sources.values() if origin is None]
    limit = _MODULUS if widest == UNSIGNED else float("inf")
    key = UNSIGNED_WORDS if widest == UNSIGNED else "not negative"
    if key in log or any([type(one) is int and not 0 <= one < limit for one in given]):
        return False
    for one in given:
        is_so = ops.heap.each(one, lambda leaf: _is_within(ops, leaf, widest))
        ops.ir.guard(ops.truth(is_so), "a number is negative or too wide", Speculation(log, key))
    return True


def _is_within(ops: Operations, leaf: Value, widest: int) -> Value:
    if type(leaf) is int:
        return leaf >= 0 and (widest == WIDER or leaf < _MODULUS)
    if scalar_kind(leaf) is int:
        return ops.holds(operator.ge, leaf, 0)
    found = call_routine(ops, breadth, leaf)
    return ops.holds(operator.eq, found, UNSIGNED) if widest == UNSIGNED else ops.holds(operator.ne, found, NEGATIVE)
