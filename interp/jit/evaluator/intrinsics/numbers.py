"""Python's arithmetic on machine integers and doubles.

An operation is written once, with `require` for what its fast form needs. At first a requirement is a guard.
In a function where one has failed it is a branch instead, to a call of Python's own operation.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from interp.framework import directives
from interp.jit.escape.heap import LONGEST, scalar_kind
from interp.jit.evaluator.intrinsics import low_words, sequences
from interp.jit.evaluator.intrinsics.routines import call_routine
from interp.jit.evaluator.operations import INTRINSICS, CFunction, H, Handler, Operations, intrinsic
from interp.jit.ir.emitter import Fork
from interp.jit.ir.kinds import PAIR, Opcode
from interp.jit.ir.paths import Outcomes, Unreachable
from interp.jit.ir.ssa import Condition, Double, Dynamic, Integer, Op
from interp.jit.ir.stamps import MAX, MIN, Bounds, Stamp
from interp.jit.ir.values import Choice, Value
from interp.jit.runtime.routines.integers import product_of_words, remainder_by_word, signs_agree

_EXACT = 1 << 53
_NUMBERS = frozenset((int, float, bool))
_SIGNS: dict[Callable[..., Any], str] = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}
_C_OPERATIONS: dict[object, str] = {
    operator.add: "PyNumber_Add",
    operator.sub: "PyNumber_Subtract",
    operator.mul: "PyNumber_Multiply",
    operator.floordiv: "PyNumber_FloorDivide",
    operator.mod: "PyNumber_Remainder",
    operator.and_: "PyNumber_And",
    operator.or_: "PyNumber_Or",
    operator.xor: "PyNumber_Xor",
    operator.lshift: "PyNumber_Lshift",
    operator.rshift: "PyNumber_Rshift",
    operator.neg: "PyNumber_Negative",
    abs: "PyNumber_Absolute",
}
_FLOORED: dict[object, Callable[..., Any]] = {
    directives.truncated_quotient: operator.floordiv,
    directives.truncated_remainder: operator.mod,
}
_OPCODES: dict[object, Opcode] = {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.and_: "and",
    operator.or_: "or",
    operator.xor: "xor",
    directives.wrapping_add: "wrapping_add",
    directives.wrapping_multiply: "wrapping_multiply",
}
_FLOAT_OPCODES: dict[object, Opcode] = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul"}

Function = Callable[..., Any]
Rules = dict[Function, tuple[Handler, type]]
_ON_INTS: Rules = {}
_ON_FLOATS: Rules = {}


class Arithmetic:
    """One operation under way."""

    def __init__(self, ops: Operations, function: Function) -> None:
        self.ops = ops
        self.function = function
        self.speculation = ops.speculations.on_words()
        self.slow: Outcomes = []

    def require(self, condition: Condition, reason: str = "an integer overflow", truth: bool = True) -> None:
        ops = self.ops
        condition = ops.ir.decided(condition)
        if condition is (not truth):
            self.slow.append((ops.ir.path, None))
            raise Unreachable
        if self.speculation is not None:
            ops.ir.guard(condition, reason, self.speculation, truth=truth)
        elif isinstance(condition, Op):
            sides = ops.ir.branch(condition)
            ops.ir.path = sides[not truth]
            self.slow.append((sides[truth], None))

    def word(self, value: Value) -> Integer:
        ops = self.ops
        if ops.ir.class_of(value) is bool:
            return ops.word(ops.heap.unbox(value, bool))
        if self.speculation is not None and isinstance(value, Dynamic):
            return ops.heap.unbox(value, int, self.speculation)
        # To look at a big integer would keep it from being dead code.
        is_big = self.function in low_words.CONGRUENT and low_words.origin_of(ops, value) is not None
        fits, word = (False, 0) if is_big else ops.heap.try_word(value)
        self.require(fits)
        return word

    def double(self, value: Value, exactly: bool = False) -> Double:
        if self.ops.ir.class_of(value) is float:
            return self.ops.heap.unbox(value, float)
        word = self.word(value)
        if exactly:
            self.require(self.compare("<=", word, _EXACT))
            self.require(self.compare(">=", word, -_EXACT))
        return self.ops.ir.pure("to_float", (word,), float) if isinstance(word, Op) else float(word)

    def compare(self, sign: str, a: Integer, b: Integer) -> Condition:
        return compare(self.ops, sign, a, b)

    def integer(self, name: Opcode, a: Integer, b: Integer, low: int = MIN, high: int = MAX) -> Integer:
        return self.ops.ir.pure(name, (a, b), int, self.ops.ir.lattice.integer(low, high))

    def select(self, condition: Condition, a: Double, b: Double, kind: type = int, stamp: Stamp | None = None) -> Any:
        if type(condition) is bool:
            return a if condition else b
        ops = self.ops
        return ops.ir.pure(
            "select", (condition, a, b), kind, stamp or ops.ir.lattice.meet(ops.ir.stamp_of(a), ops.ir.stamp_of(b))
        )

    def float_test(self, sign: str, a: Double, b: Double) -> Condition:
        if type(a) is not Op and type(b) is not Op:
            return next(test for test, its in _SIGNS.items() if its == sign)(a, b)
        return self.ops.ir.pure("compare_floats", (a, b), bool, info=sign)

    def unary(self, name: str, x: Double) -> Op:
        return self.ops.ir.pure("float_function", (x,), float, info=name)


def compare(ops: Operations, sign: str, a: Integer, b: Integer) -> Condition:
    if sign in (">", ">="):
        return compare(ops, "<" if sign == ">" else "<=", b, a)
    if sign in ("<=", "!="):
        return ops.ir.decided(ops.ir.negate(compare(ops, "<", b, a) if sign == "<=" else compare(ops, "==", a, b)))
    (low, high), (b_low, b_high) = ops.ir.range_of(a), ops.ir.range_of(b)
    if a is b or low == high == b_low == b_high:
        return sign == "=="
    if ops.ir.is_below(a, b):
        return sign == "<"
    if ops.ir.is_below(b, a) or (sign == "<" and low >= b_high):
        return False
    if sign == "<" and type(b) is Op and b.stamp.high == LONGEST and _stays_below(ops, a, b):
        return True
    return ops.ir.pure("compare", (a, b), bool, info=sign)


def _stays_below(ops: Operations, counter: Value, length: Op) -> bool:
    """Speculates that a loop ends before its counter reaches a length, which is then checked once, before the loop."""
    scope = ops.ir.path.scope
    if scope is None or not ops.ir.hoists_guards:
        return False
    if type(counter) is not Op or counter.name != "phi" or len(counter.stamp.below) != 1:
        return False
    (end,) = counter.stamp.below
    if max(end.block.depth, length.block.depth) > scope.entry.block.depth:
        return False
    if (speculation := ops.speculations.on(("hoisted", ops.frames.call_nodes(), ops.frames.location()))) is None:
        return False
    if end.exists_if or length.exists_if or ops.ir.range_of(length)[1] <= ops.ir.range_of(end)[0]:
        return False
    inner, ops.ir.path = ops.ir.path, scope.entry
    too_short = compare(ops, "<", length, end)
    if too_short is not True:
        ops.ir.guard(too_short, "the loop may run past a length", speculation, truth=False)
    ops.ir.path = inner
    return too_short is not True


def _numeric(ops: Operations, function: Function, *arguments: Value) -> Value:
    if ops.finds_low_words and len(arguments) == 2 and _may_be_big(ops, *arguments):
        number, other = arguments
        if function is operator.lshift and type(other) is int and 0 <= other <= 64:
            return _numeric(ops, operator.mul, number, 1 << other)
        if not scalar_kind(number) is scalar_kind(other) is int:
            if (reduced := low_words.reduce_on_words(ops, function, number, other)) is not NotImplemented:
                return reduced
        if function in low_words.CONGRUENT:
            result = ops.heap.join(ops.ir.attempt(ops.ir.path, _by_kind, ops, function, number, other))
            return low_words.note_origin(ops, result, function, arguments)
    return _by_kind(ops, function, *arguments)


def _may_be_big(ops: Operations, *values: Value) -> bool:
    """Whether they are integers, of which there is no hope that they and what comes of them all fit a word."""
    if ops.speculations.on_words() is not None:
        if not any([not MIN <= one <= MAX if type(one) is int else low_words.origin_of(ops, one) for one in values]):
            return False
    return all([ops.ir.class_of(value) is int for value in values])


def _by_kind(ops: Operations, function: Function, *arguments: Value) -> Value:
    sets = [ops.ir.classes_of(argument) for argument in arguments]
    for index, classes in enumerate(sets):
        if classes != {int} and (classes is None or len(classes) > 1 or type(arguments[index]) is Choice):
            if (fork := ops.fork_on(function, arguments, index)) is not None:
                return fork
    if not arguments or any(classes is None or not classes <= _NUMBERS for classes in sets):
        return sequences.on_sequences(ops, function, arguments)
    has_float = {float} in sets
    rule, result = (not has_float and _ON_INTS.get(function)) or _ON_FLOATS.get(function) or (None, int)
    if rule is None or rule.__code__.co_argcount != len(arguments) + 1:
        return NotImplemented
    if function in (operator.and_, operator.or_, operator.xor) and sets == [{bool}, {bool}]:
        return ops.ir.pure(_OPCODES[function], tuple([ops.heap.unbox(value, bool) for value in arguments]), bool)
    if function in (min, max) and sets[0] != sets[1]:
        return NotImplemented
    work = Arithmetic(ops, function)

    def fast() -> Value:
        if not has_float and function in _ON_INTS:
            return rule(work, *[work.word(value) for value in arguments])
        exactly = function in _SIGNS or (function is operator.truediv and not has_float)
        return rule(work, *[work.double(value, exactly) for value in arguments])

    outcomes = ops.ir.attempt(ops.ir.path, fast)
    if work.slow:
        ops.heap.join(work.slow)
        ops.ir.path.block.cold = bool(outcomes)
        outcomes += ops.ir.attempt(ops.ir.path, _beyond_words, ops, function, arguments, result)
    return Fork(outcomes)


def _beyond_words(ops: Operations, function: Function, arguments: tuple[Value, ...], result: type) -> Value:
    def in_python() -> Value:
        return _in_python(ops, function, arguments, result)

    if function is operator.mul and all([int in map(scalar_kind, ops.ir.leaves(value)) for value in arguments]):
        (left_fits, left), (right_fits, right) = map(ops.heap.try_word, arguments)
        both_fit = ops.holds(operator.and_, left_fits, right_fits)
        natively = partial(call_routine, ops, product_of_words, left, right, is_total=True)
        return Fork(ops.ir.either(both_fit, natively, in_python))
    if function is directives.truncated_remainder and scalar_kind(arguments[1]) is int:
        divisor = ops.word(arguments[1])
        is_usual = ops.holds(operator.and_, compare(ops, "<", 0, divisor), compare(ops, "<", divisor, 1 << 62))
        return Fork(ops.ir.either(is_usual, lambda: call_routine(ops, remainder_by_word, *arguments), in_python))
    if function in _FLOORED and all([ops.ir.class_of(value) is int for value in arguments]):
        boxed = tuple([ops.heap.reference(value) for value in arguments])
        floored = partial(_in_python, ops, _FLOORED[function], boxed, result)
        return Fork(ops.ir.either(ops.truth(call_routine(ops, signs_agree, *boxed)), floored, in_python))
    return in_python()


def _in_python(ops: Operations, function: Function, arguments: tuple[Value, ...], result: type) -> Value:
    if function in _C_OPERATIONS:
        is_total = function in low_words.CONGRUENT and result is int
        called = CFunction(_C_OPERATIONS[function], object, (object,) * len(arguments), is_total)
        value = ops.call_c(called, arguments, ops.ir.lattice.exactly(result))
    else:
        value = ops.call_pure(function, arguments, result)
    return value if result is int else ops.heap.unbox(value, result)


def _rule(table: Rules, result: type, *functions: Function) -> Callable[[H], H]:
    def register(rule: H) -> H:
        table.update(dict.fromkeys(functions, (rule, result)))
        INTRINSICS.update(dict.fromkeys(functions, _numeric))
        return rule

    return register


@_rule(_ON_INTS, int, operator.add, operator.sub, operator.mul)
def _checked(work: Arithmetic, a: Integer, b: Integer, *, function: Function | None = None) -> Integer:
    ops, function = work.ops, function or work.function
    neutral = int(function is operator.mul)
    if type(b) is int and b == neutral or (type(a) is int and a == neutral and function is not operator.sub):
        return a if type(b) is int and b == neutral else b
    corners = [function(x, y) for x in ops.ir.range_of(a) for y in ops.ir.range_of(b)]
    low, high, name = min(corners), max(corners), _OPCODES[function]
    if function is operator.sub and ops.ir.is_below(b, a):
        low = max(low, 1)
    if low == high:
        work.require(MIN <= low <= MAX)
        return low
    below: Bounds = frozenset()
    if type(a) is Op and type(b) is int and function is not operator.mul and function(0, b) < 0:
        below = ops.ir.stamp_of(a).below | {a}
    stamp = ops.ir.lattice.integer(low, high, below)
    if MIN <= low and high <= MAX:
        return ops.ir.pure(name, (a, b), int, stamp)
    work.require(stamp is not ops.ir.lattice.empty)
    pair = ops.ir.pure("checked", (a, b), PAIR, info=name)
    work.require(ops.ir.pure("overflowed", (pair,), bool), truth=False)
    return ops.ir.pure("word", (pair,), int, stamp)


@_rule(_ON_INTS, int, operator.neg)
def _negative(work: Arithmetic, a: Integer) -> Integer:
    return _checked(work, 0, a, function=operator.sub)


@_rule(_ON_INTS, int, operator.invert)
def _complement(work: Arithmetic, a: Integer) -> Integer:
    return _checked(work, -1, a, function=operator.sub)


@_rule(_ON_INTS, int, abs)
def _magnitude(work: Arithmetic, a: Integer) -> Integer:
    return work.select(work.compare("<", a, 0), _negative(work, a), a, int, work.ops.ir.lattice.integer(0, MAX))


@_rule(_ON_INTS, int, int, math.floor, math.ceil, math.trunc)
def _unchanged(work: Arithmetic, a: Integer) -> Integer:
    return a


@_rule(_ON_INTS, int, min, max)
def _extreme(work: Arithmetic, a: Integer, b: Integer) -> Integer:
    bounds = map(work.function, work.ops.ir.range_of(a), work.ops.ir.range_of(b))
    return work.select(
        work.compare("<" if work.function is min else ">", b, a), b, a, int, work.ops.ir.lattice.integer(*bounds)
    )


@_rule(_ON_INTS, int, directives.wrapping_add, directives.wrapping_multiply)
def _wrapping(work: Arithmetic, a: Integer, b: Integer) -> Integer:
    return work.integer(_OPCODES[work.function], a, b)


@_rule(_ON_INTS, int, directives.trailing_zeros)
def _trailing_zeros(work: Arithmetic, a: Integer) -> Integer:
    return work.ops.ir.pure("trailing_zeros", (a,), int, work.ops.ir.lattice.integer(0, 63))


@_rule(_ON_INTS, int, operator.and_, operator.or_, operator.xor)
def _bitwise(work: Arithmetic, a: Integer, b: Integer) -> Integer:
    ranges = [work.ops.ir.range_of(a), work.ops.ir.range_of(b)]
    highs, name = [high for low, high in ranges if low >= 0], _OPCODES[work.function]
    if name == "and" and highs:
        return work.integer(name, a, b, 0, min(highs))
    return work.integer(name, a, b, *((0, (1 << max(highs).bit_length()) - 1) if len(highs) == 2 else ()))


@_rule(_ON_INTS, int, operator.rshift)
def _shift_right(work: Arithmetic, a: Integer, b: Integer) -> Integer:
    work.require(work.compare(">=", b, 0), "a negative shift")
    (low, high), least = work.ops.ir.range_of(a), min(max(work.ops.ir.range_of(b)[0], 0), 63)
    count = work.select(work.compare("<", b, 63), b, 63)
    return work.integer("shift_right", a, count, min(low >> least, 0), max(high >> least, -1))


@_rule(_ON_INTS, int, operator.lshift)
def _shift_left(work: Arithmetic, a: Integer, b: Integer) -> Integer:
    work.require(work.compare(">=", b, 0), "a negative shift")
    work.require(work.compare("<", b, 63))
    return _checked(
        work, a, work.integer("shift_left", 1, b, 1, 1 << 62) if isinstance(b, Op) else 1 << b, function=operator.mul
    )


@_rule(_ON_INTS, int, directives.truncated_quotient, directives.truncated_remainder, operator.floordiv, operator.mod)
def _divide(work: Arithmetic, a: Integer, b: Integer) -> Integer:
    ops, function = work.ops, work.function
    work.require(work.compare("!=", b, 0), "a zero divisor")
    if work.compare("!=", b, -1) is not True:
        work.require(work.compare(">", a, MIN))
    (low, high), (b_low, b_high) = ops.ir.range_of(a), ops.ir.range_of(b)
    largest, plain = max(-b_low, b_high) - 1, low >= 0 and b_low >= 0
    below = frozenset((b,)) if type(b) is Op and b_low >= 0 else frozenset()
    stamp = ops.ir.lattice.integer(max(min(low, 0), -largest), min(max(high, 0), largest), below)
    remainder = ops.ir.pure("unsigned_remainder" if plain else "remainder", (a, b), int, stamp)
    if function is directives.truncated_remainder or (function is operator.mod and plain):
        return remainder
    if function is not operator.mod:
        most = max(-low, high) // max(b_low, 1)
        quotient = work.integer("unsigned_quotient" if plain else "quotient", a, b, 0 if plain else -most, most)
        if function is directives.truncated_quotient or plain:
            return quotient
    signs_differ = work.compare("<", work.integer("xor", remainder, b), 0)
    inexact = ops.ir.pure("and", (work.compare("!=", remainder, 0), signs_differ), bool)
    if function is operator.floordiv:
        return work.select(inexact, work.integer("wrapping_add", quotient, -1), quotient)
    stamp = ops.ir.lattice.integer(0 if b_low >= 0 else -largest, largest, below)
    return work.select(inexact, work.integer("wrapping_add", remainder, b), remainder, int, stamp)


@_rule(_ON_INTS, bool, *_SIGNS)
def _compare_ints(work: Arithmetic, a: Integer, b: Integer) -> Integer:
    return work.compare(_SIGNS[work.function], a, b)


@_rule(_ON_FLOATS, bool, *_SIGNS)
def _compare_floats(work: Arithmetic, a: Double, b: Double) -> Integer:
    return work.float_test(_SIGNS[work.function], a, b)


@_rule(_ON_FLOATS, float, operator.add, operator.sub, operator.mul)
def _float_arithmetic(work: Arithmetic, a: Double, b: Double) -> Value:
    return work.ops.ir.pure(_FLOAT_OPCODES[work.function], (a, b), float)


@_rule(_ON_FLOATS, float, operator.truediv, directives.ieee_divide)
def _float_divide(work: Arithmetic, a: Double, b: Double) -> Value:
    if work.function is operator.truediv:
        work.require(work.float_test("!=", b, 0.0), "a zero divisor")
    return work.ops.ir.pure("fdiv", (a, b), float)


@_rule(_ON_FLOATS, float, float)
def _as_float(work: Arithmetic, x: Double) -> Value:
    return x


@_rule(_ON_FLOATS, float, operator.neg)
def _float_negative(work: Arithmetic, x: Double) -> Value:
    return work.ops.ir.pure("fneg", (x,), float)


@_rule(_ON_FLOATS, float, abs, math.fabs)
def _float_magnitude(work: Arithmetic, x: Double) -> Value:
    return work.unary("fabs", x)


@_rule(_ON_FLOATS, float, min, max)
def _float_extreme(work: Arithmetic, a: Double, b: Double) -> Value:
    return work.select(work.float_test("<" if work.function is min else ">", b, a), b, a, float)


@_rule(_ON_FLOATS, float, math.sqrt, directives.ieee_root)
def _square_root(work: Arithmetic, x: Double) -> Value:
    if work.function is math.sqrt:
        work.require(work.float_test("<", x, 0.0), "a negative square root", truth=False)
    return work.unary("sqrt", x)


@_rule(_ON_FLOATS, int, int, math.trunc, math.floor, math.ceil)
def _to_integer(work: Arithmetic, x: Double) -> Value:
    work.require(work.float_test("<", work.unary("fabs", x), 2.0**63))
    rounded = work.unary(work.function.__name__, x) if work.function in (math.floor, math.ceil) else x
    return work.ops.ir.pure("to_int", (rounded,), int)


@_rule(_ON_FLOATS, bool, math.isnan, math.isinf, math.isfinite)
def _classify(work: Arithmetic, x: Double) -> Value:
    if work.function is math.isnan:
        return work.float_test("!=", x, x)
    return work.float_test("==" if work.function is math.isinf else "<", work.unary("fabs", x), math.inf)


def _from_c_library(work: Arithmetic, *arguments: Value) -> Value:
    result = work.ops.call_c(CFunction(work.function.__name__, float, (float,) * len(arguments)), arguments)
    work.require(work.float_test("<", work.unary("fabs", result), math.inf), "a result that is not finite")
    return result


@_rule(
    _ON_FLOATS, float, *[getattr(math, name) for name in "sin cos tan asin acos atan sinh cosh tanh exp log".split()]
)
def _one_argument(work: Arithmetic, x: Double) -> Value:
    return _from_c_library(work, x)


@_rule(_ON_FLOATS, float, math.pow, math.fmod, math.atan2)
def _two_arguments(work: Arithmetic, x: Double, y: Double) -> Value:
    return _from_c_library(work, x, y)


@intrinsic(directives.fits_word)
def _fits_word(ops: Operations, function: Function, value: Value) -> Value:
    if type(value) is Choice:
        return ops.fork_on(function, (value,), 0)
    if ops.ir.class_of(value) is not int:
        return NotImplemented
    if scalar_kind(value) is int:
        return True
    speculation = ops.speculations.on_words()
    if speculation is not None:
        ops.heap.unbox(value, int, speculation)
        return True
    fits, word = ops.heap.try_word(value)
    return Fork(
        ops.ir.either(fits, lambda: ops.ir.path.facts.update({("unboxed", value): word}) or True, lambda: False)
    )
