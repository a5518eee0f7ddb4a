"""Python's arithmetic on machine integers and doubles.

An operation is written once, with `require` for what its fast form needs. At first a requirement is a guard.
In a function where one has failed it is a branch instead, to a call of Python's own operation.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from interp.framework import directives
from interp.jit.escape.heap import LONGEST, scalar_kind
from interp.jit.evaluator.intrinsics import sequences
from interp.jit.evaluator.operations import INTRINSICS, CFunction, Operations, intrinsic
from interp.jit.ir.emitter import Outcomes, Split
from interp.jit.ir.paths import Unreachable
from interp.jit.ir.ssa import PAIR, Dynamic, Op
from interp.jit.ir.stamps import MAX, MIN
from interp.jit.ir.values import Choice

_EXACT = 1 << 53
_NUMBERS = frozenset((int, float, bool))
_SIGNS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}
_C_OPERATIONS = {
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
}
_PRODUCT_OF_WORDS = CFunction("product_of_words", object, (int, int))
_REMAINDER_BY_WORD = CFunction("remainder_by_word", int, (object, int))

Rule = Callable[..., Any]
_ON_INTS: dict[Any, tuple[Rule, type]] = {}
_ON_FLOATS: dict[Any, tuple[Rule, type]] = {}


class Arithmetic:
    """One operation under way."""

    def __init__(self, ev: Operations, function: Any) -> None:
        self.ev = ev
        self.function = function
        self.lesson = ev.general_lesson()
        self.slow: Outcomes = []

    def require(self, condition: Any, reason: str = "an integer overflow", truth: bool = True) -> None:
        ev = self.ev
        condition = ev.simplify(condition)
        if condition is (not truth):
            self.slow.append((ev.path, None))
            raise Unreachable
        if self.lesson is not None:
            ev.guard(condition, reason, self.lesson, truth)
        elif condition is not truth:
            sides = ev.branch(condition)
            ev.path = sides[not truth]
            self.slow.append((sides[truth], None))

    def word(self, value: Any) -> Any:
        ev = self.ev
        if ev.class_of(value) is bool:
            return ev.word(ev.unbox(value, bool))
        if self.lesson is not None and isinstance(value, Dynamic):
            return ev.unbox(value, int, self.lesson)
        fits, word = ev.try_word(value)
        self.require(fits)
        return word

    def double(self, value: Any, exactly: bool = False) -> Any:
        if self.ev.class_of(value) is float:
            return self.ev.unbox(value, float)
        word = self.word(value)
        if exactly:
            self.require(self.compare("<=", word, _EXACT))
            self.require(self.compare(">=", word, -_EXACT))
        return self.ev.pure("to_float", (word,), float) if type(word) is Op else float(word)

    def compare(self, sign: str, a: Any, b: Any) -> Any:
        return compare(self.ev, sign, a, b)

    def integer(self, name: str, a: Any, b: Any, low: int = MIN, high: int = MAX) -> Any:
        return self.ev.pure(name, (a, b), int, self.ev.lattice.integer(low, high))

    def select(self, condition: Any, a: Any, b: Any, kind: type = int, stamp: Any = None) -> Any:
        if type(condition) is bool:
            return a if condition else b
        ev = self.ev
        return ev.pure("select", (condition, a, b), kind, stamp or ev.lattice.meet(ev.stamp_of(a), ev.stamp_of(b)))

    def float_test(self, sign: str, a: Any, b: Any) -> Any:
        if type(a) is not Op and type(b) is not Op:
            return next(test for test, its in _SIGNS.items() if its == sign)(a, b)
        return self.ev.pure("compare_floats", (a, b), bool, info=sign)

    def unary(self, name: str, x: Any) -> Any:
        return self.ev.pure("float_function", (x,), float, info=name)


def compare(ev: Operations, sign: str, a: Any, b: Any) -> Any:
    if sign in (">", ">="):
        return compare(ev, "<" if sign == ">" else "<=", b, a)
    if sign in ("<=", "!="):
        return ev.simplify(ev.negate(compare(ev, "<", b, a) if sign == "<=" else compare(ev, "==", a, b)))
    (low, high), (b_low, b_high) = ev.range_of(a), ev.range_of(b)
    if a is b or low == high == b_low == b_high:
        return sign == "=="
    if ev.is_below(a, b):
        return sign == "<"
    if ev.is_below(b, a) or (sign == "<" and low >= b_high):
        return False
    if sign == "<" and type(b) is Op and b.stamp.high == LONGEST and _stays_below(ev, a, b):
        return True
    return ev.pure("compare", (a, b), bool, info=sign)


def _stays_below(ev: Operations, counter: Any, length: Op) -> bool:
    """Speculates that a loop ends before its counter reaches a length, which is then checked once, before the loop."""
    scope, lesson = ev.path.scope, ("counter", ev.call.nodes(None), ev.location())
    if scope is None or type(counter) is not Op or counter.name != "phi" or len(counter.stamp.below) != 1:
        return False
    (end,) = counter.stamp.below
    if max(end.block.depth, length.block.depth) > scope.entry.block.depth or lesson in ev.lessons:
        return False
    if end.exists_if or length.exists_if or ev.range_of(length)[1] <= ev.range_of(end)[0]:
        return False
    inner, ev.path = ev.path, scope.entry
    too_short = compare(ev, "<", length, end)
    if too_short is not True:
        ev.guard(too_short, "the loop may run past a length", (ev.lessons, lesson), truth=False)
    ev.path = inner
    return too_short is not True


def _numeric(ev: Operations, function: Any, *arguments: Any) -> Any:
    sets = [ev.classes_of(argument) for argument in arguments]
    for index, classes in enumerate(sets):
        if classes != {int} and (classes is None or len(classes) > 1 or type(arguments[index]) is Choice):
            if (split := ev.split(function, arguments, index)) is not None:
                return split
    if not arguments or any(classes is None or not classes <= _NUMBERS for classes in sets):
        return sequences.on_sequences(ev, function, arguments)
    has_float = {float} in sets
    rule, result = (not has_float and _ON_INTS.get(function)) or _ON_FLOATS.get(function) or (None, int)
    if rule is None or rule.__code__.co_argcount != len(arguments) + 1:
        return NotImplemented
    if function in (operator.and_, operator.or_, operator.xor) and sets == [{bool}, {bool}]:
        return ev.pure(function.__name__.strip("_"), tuple([ev.unbox(value, bool) for value in arguments]), bool)
    if function in (min, max) and sets[0] != sets[1]:
        return NotImplemented
    work = Arithmetic(ev, function)

    def fast() -> Any:
        if not has_float and function in _ON_INTS:
            return rule(work, *[work.word(value) for value in arguments])
        exactly = function in _SIGNS or (function is operator.truediv and not has_float)
        return rule(work, *[work.double(value, exactly) for value in arguments])

    outcomes = ev.attempt(ev.path, fast)
    if work.slow:
        ev.join(work.slow)
        ev.path.block.cold = bool(outcomes)
        outcomes += ev.attempt(ev.path, _beyond_words, ev, function, arguments, result)
    return Split(outcomes)


def _beyond_words(ev: Operations, function: Any, arguments: tuple[Any, ...], result: type) -> Any:
    def in_python() -> Any:
        return _in_python(ev, function, arguments, result)

    if function is operator.mul and all([int in map(scalar_kind, ev.leaves(value)) for value in arguments]):
        (left_fits, left), (right_fits, right) = map(ev.try_word, arguments)
        both_fit, stamp = ev.compute(operator.and_, left_fits, right_fits), ev.lattice.exactly(int)
        return Split(ev.either(both_fit, lambda: ev.call_c(_PRODUCT_OF_WORDS, (left, right), stamp), in_python))
    if function is directives.truncated_remainder and scalar_kind(divisor := arguments[1]) is int:
        is_usual = ev.compute(operator.and_, compare(ev, "<", 0, divisor), compare(ev, "<", divisor, 1 << 62))
        return Split(ev.either(is_usual, lambda: ev.call_c(_REMAINDER_BY_WORD, arguments), in_python))
    return in_python()


def _in_python(ev: Operations, function: Any, arguments: tuple[Any, ...], result: type) -> Any:
    if function in _C_OPERATIONS:
        value = ev.call_c(
            CFunction(_C_OPERATIONS[function], object, (object, object)), arguments, ev.lattice.exactly(result)
        )
    else:
        value = ev.call_pure(function, arguments, result)
    return value if result is int else ev.unbox(value, result)


def _rule(table: dict[Any, Any], result: type, *functions: Any) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        table.update(dict.fromkeys(functions, (rule, result)))
        INTRINSICS.update(dict.fromkeys(functions, _numeric))
        return rule

    return register


@_rule(_ON_INTS, int, operator.add, operator.sub, operator.mul)
def _checked(work: Arithmetic, a: Any, b: Any, *, function: Any = None) -> Any:
    ev, function = work.ev, function or work.function
    neutral = int(function is operator.mul)
    if type(b) is int and b == neutral or (type(a) is int and a == neutral and function is not operator.sub):
        return a if type(b) is int and b == neutral else b
    corners = [function(x, y) for x in ev.range_of(a) for y in ev.range_of(b)]
    low, high, name = min(corners), max(corners), function.__name__
    if function is operator.sub and ev.is_below(b, a):
        low = max(low, 1)
    if low == high:
        work.require(MIN <= low <= MAX)
        return low
    below: frozenset[Any] = frozenset()
    if type(a) is Op and type(b) is int and function is not operator.mul and function(0, b) < 0:
        below = ev.stamp_of(a).below | {a}
    stamp = ev.lattice.integer(low, high, below)
    if MIN <= low and high <= MAX:
        return ev.pure(name, (a, b), int, stamp)
    work.require(stamp is not ev.lattice.empty)
    pair = ev.pure("checked", (a, b), PAIR, info=name)
    work.require(ev.pure("overflowed", (pair,), bool), truth=False)
    return ev.pure("word", (pair,), int, stamp)


@_rule(_ON_INTS, int, operator.neg)
def _negative(work: Arithmetic, a: Any) -> Any:
    return _checked(work, 0, a, function=operator.sub)


@_rule(_ON_INTS, int, operator.invert)
def _complement(work: Arithmetic, a: Any) -> Any:
    return _checked(work, -1, a, function=operator.sub)


@_rule(_ON_INTS, int, abs)
def _magnitude(work: Arithmetic, a: Any) -> Any:
    return work.select(work.compare("<", a, 0), _negative(work, a), a, int, work.ev.lattice.integer(0, MAX))


@_rule(_ON_INTS, int, int, math.floor, math.ceil, math.trunc)
def _unchanged(work: Arithmetic, a: Any) -> Any:
    return a


@_rule(_ON_INTS, int, min, max)
def _extreme(work: Arithmetic, a: Any, b: Any) -> Any:
    bounds = map(work.function, work.ev.range_of(a), work.ev.range_of(b))
    return work.select(
        work.compare("<" if work.function is min else ">", b, a), b, a, int, work.ev.lattice.integer(*bounds)
    )


@_rule(_ON_INTS, int, directives.wrapping_add, directives.wrapping_multiply)
def _wrapping(work: Arithmetic, a: Any, b: Any) -> Any:
    return work.integer(work.function.__name__, a, b)


@_rule(_ON_INTS, int, operator.and_, operator.or_, operator.xor)
def _bitwise(work: Arithmetic, a: Any, b: Any) -> Any:
    ranges = [work.ev.range_of(a), work.ev.range_of(b)]
    highs, name = [high for low, high in ranges if low >= 0], work.function.__name__.strip("_")
    if name == "and" and highs:
        return work.integer(name, a, b, 0, min(highs))
    return work.integer(name, a, b, *((0, (1 << max(highs).bit_length()) - 1) if len(highs) == 2 else ()))


@_rule(_ON_INTS, int, operator.rshift)
def _shift_right(work: Arithmetic, a: Any, b: Any) -> Any:
    work.require(work.compare(">=", b, 0), "a negative shift")
    (low, high), least = work.ev.range_of(a), min(max(work.ev.range_of(b)[0], 0), 63)
    count = work.select(work.compare("<", b, 63), b, 63)
    return work.integer("shift_right", a, count, min(low >> least, 0), max(high >> least, -1))


@_rule(_ON_INTS, int, operator.lshift)
def _shift_left(work: Arithmetic, a: Any, b: Any) -> Any:
    work.require(work.compare(">=", b, 0), "a negative shift")
    work.require(work.compare("<", b, 63))
    return _checked(
        work, a, work.integer("shift_left", 1, b, 1, 1 << 62) if type(b) is Op else 1 << b, function=operator.mul
    )


@_rule(_ON_INTS, int, directives.truncated_quotient, directives.truncated_remainder, operator.floordiv, operator.mod)
def _divide(work: Arithmetic, a: Any, b: Any) -> Any:
    ev, function = work.ev, work.function
    work.require(work.compare("!=", b, 0), "a zero divisor")
    if work.compare("!=", b, -1) is not True:
        work.require(work.compare(">", a, MIN))
    (low, high), (b_low, b_high) = ev.range_of(a), ev.range_of(b)
    largest, plain = max(-b_low, b_high) - 1, low >= 0 and b_low >= 0
    prefix = "unsigned_" if plain else ""
    below = frozenset((b,)) if type(b) is Op and b_low >= 0 else frozenset()
    stamp = ev.lattice.integer(max(min(low, 0), -largest), min(max(high, 0), largest), below)
    remainder = ev.pure(prefix + "remainder", (a, b), int, stamp)
    if function is directives.truncated_remainder or (function is operator.mod and plain):
        return remainder
    if function is not operator.mod:
        most = max(-low, high) // max(b_low, 1)
        quotient = work.integer(prefix + "quotient", a, b, 0 if plain else -most, most)
        if function is directives.truncated_quotient or plain:
            return quotient
    signs_differ = work.compare("<", work.integer("xor", remainder, b), 0)
    inexact = ev.pure("and", (work.compare("!=", remainder, 0), signs_differ), bool)
    if function is operator.floordiv:
        return work.select(inexact, work.integer("wrapping_add", quotient, -1), quotient)
    stamp = ev.lattice.integer(0 if b_low >= 0 else -largest, largest, below)
    return work.select(inexact, work.integer("wrapping_add", remainder, b), remainder, int, stamp)


@_rule(_ON_INTS, bool, *_SIGNS)
def _compare_ints(work: Arithmetic, a: Any, b: Any) -> Any:
    return work.compare(_SIGNS[work.function], a, b)


@_rule(_ON_FLOATS, bool, *_SIGNS)
def _compare_floats(work: Arithmetic, a: Any, b: Any) -> Any:
    return work.float_test(_SIGNS[work.function], a, b)


@_rule(_ON_FLOATS, float, operator.add, operator.sub, operator.mul)
def _float_arithmetic(work: Arithmetic, a: Any, b: Any) -> Any:
    return work.ev.pure("f" + work.function.__name__, (a, b), float)


@_rule(_ON_FLOATS, float, operator.truediv, directives.ieee_divide)
def _float_divide(work: Arithmetic, a: Any, b: Any) -> Any:
    if work.function is operator.truediv:
        work.require(work.float_test("!=", b, 0.0), "a zero divisor")
    return work.ev.pure("fdiv", (a, b), float)


@_rule(_ON_FLOATS, float, float)
def _as_float(work: Arithmetic, x: Any) -> Any:
    return x


@_rule(_ON_FLOATS, float, operator.neg)
def _float_negative(work: Arithmetic, x: Any) -> Any:
    return work.ev.pure("fneg", (x,), float)


@_rule(_ON_FLOATS, float, abs, math.fabs)
def _float_magnitude(work: Arithmetic, x: Any) -> Any:
    return work.unary("fabs", x)


@_rule(_ON_FLOATS, float, min, max)
def _float_extreme(work: Arithmetic, a: Any, b: Any) -> Any:
    return work.select(work.float_test("<" if work.function is min else ">", b, a), b, a, float)


@_rule(_ON_FLOATS, float, math.sqrt, directives.ieee_root)
def _square_root(work: Arithmetic, x: Any) -> Any:
    if work.function is math.sqrt:
        work.require(work.float_test("<", x, 0.0), "a negative square root", truth=False)
    return work.unary("sqrt", x)


@_rule(_ON_FLOATS, int, int, math.trunc, math.floor, math.ceil)
def _to_integer(work: Arithmetic, x: Any) -> Any:
    work.require(work.float_test("<", work.unary("fabs", x), 2.0**63))
    rounded = work.unary(work.function.__name__, x) if work.function in (math.floor, math.ceil) else x
    return work.ev.pure("to_int", (rounded,), int)


@_rule(_ON_FLOATS, bool, math.isnan, math.isinf, math.isfinite)
def _classify(work: Arithmetic, x: Any) -> Any:
    if work.function is math.isnan:
        return work.float_test("!=", x, x)
    return work.float_test("==" if work.function is math.isinf else "<", work.unary("fabs", x), math.inf)


def _from_c_library(work: Arithmetic, *arguments: Any) -> Any:
    result = work.ev.call_c(CFunction(work.function.__name__, float, (float,) * len(arguments)), arguments)
    work.require(work.float_test("<", work.unary("fabs", result), math.inf), "a result that is not finite")
    return result


@_rule(
    _ON_FLOATS, float, *[getattr(math, name) for name in "sin cos tan asin acos atan sinh cosh tanh exp log".split()]
)
def _one_argument(work: Arithmetic, x: Any) -> Any:
    return _from_c_library(work, x)


@_rule(_ON_FLOATS, float, math.pow, math.fmod, math.atan2)
def _two_arguments(work: Arithmetic, x: Any, y: Any) -> Any:
    return _from_c_library(work, x, y)


@intrinsic(directives.fits_word)
def _fits_word(ev: Operations, function: Any, value: Any) -> Any:
    if type(value) is Choice:
        return ev.split(function, (value,), 0)
    if ev.class_of(value) is not int:
        return NotImplemented
    if scalar_kind(value) is int:
        return True
    lesson = ev.general_lesson()
    if lesson is not None:
        ev.unbox(value, int, lesson)
        return True
    fits, word = ev.try_word(value)
    return Split(ev.either(fits, lambda: ev.path.facts.update({("unboxed", value): word}) or True, lambda: False))
