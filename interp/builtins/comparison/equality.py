"""`==`.

The classes of the two operands pick a *rule*: a function of both and of how deep they lie. A rule for atoms or
vectors has a `Comparison` for each part, which picks again. Parts that have parts are compared by a function
outlined for their pair of classes, so recursive data makes native recursion and a finite amount of code.

An *answer* is a boolean. For `==` itself it may have the warnings that a comparator or a conversion attached.
"""

from __future__ import annotations

from interp.builtins.callbacks import LibraryCall, method_caller
from interp.builtins.comparison.key_warnings import KeyWarnings
from interp.builtins.comparison.structure import (
    COLLECTIONS,
    COMPARABLE,
    MAX_DEPTH,
    Unwrap,
    field_readers,
    has_comparator,
    is_atom_of,
    is_wrapper,
)
from interp.framework.directives import Stable, assume_class, fits_word, inline
from interp.framework.loops import Loop
from interp.framework.nodes import BranchProfile, InlineCache, Node
from interp.nodes.primitives import outlined, specializing
from interp.nodes.sites import Place
from interp.values.errors import Warned, with_warnings
from interp.values.text import Rope, TextEquality
from interp.values.types import Atom
from interp.values.vectors import IntVector, Vector, element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from interp.nodes.world import World

    Rule = Callable[..., Any]
    State = tuple[Any, ...]

_CLASSES_LISTED = 24
_LONG_VECTOR = 256
_ONLY_ORDERED = ("Standard.Base.Data.Ordering.Ordering", "Standard.Base.Data.Time.Day_Of_Week.Day_Of_Week")
"""The library's enumerations whose comparators only add an order."""


@specializing
def equals(place: Place, left: object | Rope, right: object | Rope) -> object:
    return Rules(place, keep_warnings=True).rule(left, right)  # type: ignore[arg-type]


def equal(world: World, left: Any, right: Any) -> bool:
    """`==` for plain Python. Warnings are ignored."""
    return world.shared(Comparison, lambda: Comparison(Rules(world.host))).same(left, right, 0)


class Rules(Stable):
    """Picks rules. `as_keys` makes NaN equal to itself; `nested` outlines the rules of values that have parts."""

    def __init__(self, place: Place, as_keys: bool = False, nested: bool = False, keep_warnings: bool = False) -> None:
        self.place = place
        self.as_keys = as_keys
        self.nested = nested
        self.keep_warnings = keep_warnings

    def for_part(self) -> Comparison:
        return Comparison(Rules(self.place, self.as_keys, True, self.keep_warnings))

    def rule(self, left: type, right: type) -> Rule:
        if _is_plain(left) and _is_plain(right):
            return self.default_rule(left, right)
        if is_wrapper(left) or is_wrapper(right):
            return Unwrapping(self, left, right).same
        world = self.place.world
        left_has, right_has = has_comparator(world, left), has_comparator(world, right)
        if left_has and _adopts(world, left, right):
            return Converting(self, left).same
        if right_has and _adopts(world, right, left):
            return Converting(self, right).same_reversed
        if left_has and right_has:
            return ByComparator(self).same
        return self.default_rule(left, right)

    def default_rule(self, left: Any, right: Any) -> Rule:
        """The rule that holds where neither operand has a comparator of its own."""
        if left is float and right is float and self.as_keys:
            return _same_float_key
        if left is str and right is str:
            return TextEquality().same
        if left in (str, Rope) and right in (str, Rope):
            from interp.builtins.text.ends import same_ropes

            return same_ropes
        if (left, right) in _SCALAR_RULES:
            return _SCALAR_RULES[left, right]
        if issubclass(left, Vector) and issubclass(right, Vector):
            return self._by_parts(Elements, left, right)
        if issubclass(left, Atom) and issubclass(right, Atom) and left.constructor is right.constructor:
            return self._by_parts(Fields, left, right) if left.layout else _always
        if left is not right:
            return _never
        if left in COLLECTIONS:
            return self._by_parts(COLLECTIONS[left][0], left, right)
        return _identical if left.__eq__ is object.__eq__ else _same_in_python

    def _by_parts(self, kind: Any, left: type, right: type) -> Rule:
        if not self.nested:
            return kind(self, left, right).same
        mode = self.as_keys, False, self.keep_warnings
        key = (left, right, *mode)
        call = outlined(self.place, "equals", key, lambda place: kind(Rules(place, *mode), left, right).same_deep)
        return Descent(self, call).same


def _is_plain(cls: type) -> bool:
    """Known to need no comparator for equality."""
    return cls in (int, float, str, Rope, bool, type(None)) or any(is_atom_of(cls, name) for name in _ONLY_ORDERED)


def _adopts(world: World, cls: type, other: type) -> bool:
    """Whether the module of a type with a comparator converts `other` to that type and makes it comparable."""
    owner: Any = world.type_of(cls)
    return (
        owner is not world.type_of(other)
        and has_comparator(world, other, owner.module)
        and world.find_conversion(other, owner, owner.module) is not None
    )


class Comparison(Node):
    """One place where values of any classes are compared."""

    warned: BranchProfile

    def __init__(self, rules: Rules) -> None:
        self.warned = BranchProfile()
        self.rules = InlineCache(
            lambda left: InlineCache(lambda right: rules.rule(left, right), _CLASSES_LISTED), _CLASSES_LISTED
        )

    def same(self, left: Any, right: Any, depth: int) -> Any:
        return self.rules[type(left)][type(right)](left, right, depth)

    def same_too(self, earlier: Any, left: Any, right: Any, depth: int) -> Any:
        """The answer for one more part, with the warnings of the answer for those before it, which holds."""
        answer = self.rules[type(left)][type(right)](left, right, depth)
        if type(earlier) is bool and type(answer) is bool:
            return answer
        self.warned.enter()
        return answer if type(earlier) is bool else with_warnings(answer, earlier.warnings)


@inline
def holds(answer: Any) -> bool:
    if type(answer) is bool:
        return answer
    assume_class(answer, Warned)
    return answer.value is True


@inline
def _always(left: object, right: object, depth: int = 0) -> bool:
    return True


@inline
def _never(left: object, right: object, depth: int = 0) -> bool:
    return False


@inline
def _identical(left: object, right: object, depth: int = 0) -> bool:
    return left is right


@inline
def _same_number(left: float, right: float, depth: int = 0) -> bool:
    return left == right


@inline
def _same_float_key(left: float, right: float, depth: int = 0) -> bool:
    return left == right or (left != left and right != right)


@inline
def _same_integer_and_float(left: int, right: float, depth: int = 0) -> bool:
    if fits_word(left):
        return float(left) == right
    return _same_in_python(left, right)


@inline
def _same_float_and_integer(left: float, right: int, depth: int = 0) -> bool:
    return _same_integer_and_float(right, left)


def _same_in_python(left: object, right: object, depth: int = 0) -> bool:
    return left is right or (left == right) is True


_SCALAR_RULES: dict[tuple[type, type], Rule] = {
    (int, int): _same_number,
    (float, float): _same_number,
    (int, float): _same_integer_and_float,
    (float, int): _same_float_and_integer,
    (bool, bool): _identical,
}


class Unwrapping(Node):
    def __init__(self, rules: Rules, left: type, right: type) -> None:
        self.left = Unwrap(left)
        self.right = Unwrap(right)
        self.contents = Comparison(rules)

    def same(self, left: Any, right: Any, depth: int = 0) -> Any:
        return self.contents.same(self.left.read(left), self.right.read(right), depth)


class Verdict(Node):
    """Asks the library whether values are equal. An error counts as no."""

    def __init__(self, rules: Rules, name: str) -> None:
        self.helper = LibraryCall(rules.place)
        self.path = f"Internal.Ordering_Helpers.{name}"
        self.keep_warnings = rules.keep_warnings
        self.key_warnings = KeyWarnings(rules.place) if rules.as_keys else None
        self.warned = BranchProfile()

    def ask(self, arguments: State) -> Any:
        answer = self.helper.call(self.path, arguments)
        if type(answer) is not Warned:
            return answer is True
        self.warned.enter()
        if self.key_warnings is not None:
            self.key_warnings.keep(answer)
        return answer if self.keep_warnings else answer.value is True


class ByComparator(Node):
    def __init__(self, rules: Rules) -> None:
        self.verdict = Verdict(rules, "equal_by_comparator")

    def same(self, left: Any, right: Any, depth: int = 0) -> Any:
        return left is right or self.verdict.ask((left, right))


class Converting(Node):
    """Compares a value with one that its type adopts, as a `Decimal` does a number."""

    def __init__(self, rules: Rules, cls: type) -> None:
        place = rules.place
        owner: Any = place.world.type_of(cls)
        self.owner = owner
        self.comparable = place.world.type(COMPARABLE)
        home = Place(place.world, owner.module, place.root, place.location)
        self.to_owner = method_caller(home, "from")
        self.to_comparable = method_caller(home, "from")
        self.verdict = Verdict(rules, "equal_once_converted")
        if rules.as_keys:
            KeyWarnings(place).note_adoption()

    def same(self, own: Any, other: Any, depth: int = 0) -> Any:
        comparable = self.to_comparable.call(self.comparable, (other,))
        return self.verdict.ask((own, comparable, self.to_owner.call(self.owner, (other,))))

    def same_reversed(self, other: Any, own: Any, depth: int = 0) -> Any:
        return self.same(own, other)


class Descent(Node):
    """Calls an outlined rule, or past `MAX_DEPTH` goes on with no recursion at all."""

    def __init__(self, rules: Rules, rule: Any) -> None:
        self.rules = rules
        self.rule = rule
        self.too_deep = BranchProfile()

    def same(self, left: Any, right: Any, depth: int = 0) -> Any:
        if depth < MAX_DEPTH:
            return left is right or self.rule.call((left, right, depth + 1))
        self.too_deep.enter()
        return _same_without_recursion(self.rules, left, right)


def _same_without_recursion(rules: Rules, left: Any, right: Any) -> Any:
    world, mode = rules.place.world, (rules.as_keys, False, rules.keep_warnings)
    comparison = world.shared((Comparison, mode), lambda: Comparison(Rules(world.host, *mode)))
    pending, answer = [(left, right)], True
    while pending:
        left, right = pending.pop()
        rule = comparison.rules[type(left)][type(right)]
        node = getattr(rule, "__self__", None)
        if type(node) is Unwrapping:
            pending.append((node.left.read(left), node.right.read(right)))
        elif type(node) is Fields:
            if left is not right:
                pending += [(a(left), b(right)) for a, b, _ in reversed(node.fields)]
        elif type(node) is Elements and left.length == right.length:
            pending += zip(left.values(), right.values(), strict=True)
        elif not holds(answer := comparison.same_too(answer, left, right, 0)):
            break
    return answer


class Fields(Loop):
    """Two atoms of one constructor. The loop walks down last fields, as along a list."""

    def __init__(self, rules: Rules, left: type[Atom], right: type[Atom]) -> None:
        place = rules.place
        super().__init__(place.root, place.location)
        self.left = left
        self.right = right
        readers = zip(field_readers(place, left), field_readers(place, right), strict=True)
        self.fields = tuple([(first, second, rules.for_part()) for first, second in readers])
        self.leading = self.fields[:-1]
        self.is_plain = all(field.kind in (int, bool) for field in left.layout)
        """Such an atom is equal to itself field by field, so its identity need not be asked."""
        self.may_link = left.layout[-1].kind is object and right.layout[-1].kind is object
        self.linked = BranchProfile()

    def same(self, left: Any, right: Any, depth: int = 0) -> Any:
        return (not self.is_plain and left is right) or self._same_fields(self.fields, True, left, right, depth)

    def _same_fields(self, fields: tuple[Any, ...], answer: Any, left: Any, right: Any, depth: int) -> Any:
        assume_class(left, self.left)
        assume_class(right, self.right)
        for first, second, comparison in fields:
            answer = comparison.same_too(answer, first(left), second(right), depth)
            if not holds(answer):
                break
        return answer

    def same_deep(self, left: Any, right: Any, depth: int) -> Any:
        if self.may_link:
            return self.run((left, right, depth, True))[3]
        return self._same_fields(self.fields, True, left, right, depth)

    def step(self, state: State) -> tuple[bool, State]:
        left, right, depth, answer = state
        assume_class(left, self.left)
        assume_class(right, self.right)
        answer = self._same_fields(self.leading, answer, left, right, depth)
        if not holds(answer):
            return False, (left, right, depth, answer)
        first, second, comparison = self.fields[-1]
        left, right = first(left), second(right)
        if type(left) is self.left and type(right) is self.right:
            self.linked.enter()
            return left is not right, (left, right, depth, answer)
        return False, (left, right, depth, comparison.same_too(answer, left, right, depth))


class Elements(Loop):
    """Two vectors."""

    def __init__(self, rules: Rules, left: type, right: type) -> None:
        super().__init__(rules.place.root, rules.place.location)
        self.left = left
        self.right = right
        self.are_integers = left is IntVector and right is IntVector
        self.elements = rules.for_part()

    def same(self, left: Any, right: Any, depth: int = 0) -> Any:
        assume_class(left, self.left)
        assume_class(right, self.right)
        if left.length != right.length:
            return False
        if self.are_integers and left.length > _LONG_VECTOR:
            return _same_storage(left, right)
        return left.length == 0 or left is right or self.run((left, right, depth, 0, True))[4]

    same_deep = same

    def step(self, state: State) -> tuple[bool, State]:
        left, right, depth, index, answer = state
        assume_class(left, self.left)
        assume_class(right, self.right)
        answer = self.elements.same_too(answer, element(left, index), element(right, index), depth)
        return holds(answer) and index + 1 < left.length, (left, right, depth, index + 1, answer)


def _same_storage(left: Vector, right: Vector) -> bool:
    return left.values() == right.values()
