"""Statistics of one series. `Nothing` and NaN are missing values, and are left out."""

from __future__ import annotations

import math
import sys
from array import array
from functools import reduce
from itertools import accumulate
from operator import add, mul

from interp.builtins.numeric.arithmetic import to_float
from interp.builtins.printing.printer import display
from interp.builtins.printing.type_names import simple_type_name
from interp.builtins.vectors.bulk import blank_like
from interp.builtins.vectors.reading import is_unboxed
from interp.framework.directives import fits_word, ieee_divide, inline
from interp.nodes.primitives import builtin, bulk
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned
from interp.values.vectors import FloatVector, IntVector, Vector, vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

_ORDERS = {"Variance": 2, "Standard_Deviation": 2, "Skew": 3, "Kurtosis": 4}


def is_present(value: Any) -> bool:
    return value is not None and (type(value) is not float or value == value)


def plain_values(vector: Vector) -> Sequence[Any]:
    values = vector.values()
    if isinstance(values, (list, tuple)) and Warned in set(map(type, values)):
        return [value.value if type(value) is Warned else value for value in values]
    return values


def _is_complete(vector: Vector) -> bool:
    """Whether the storage shows that all are numbers and none is missing."""
    return type(vector) is IntVector or (type(vector) is FloatVector and not math.isnan(sum(vector.values())))


def _present(vector: Vector) -> Sequence[Any]:
    if _is_complete(vector):
        return vector.values()
    return [
        value for value in plain_values(vector) if value is not None and (type(value) is not float or value == value)
    ]


def _are_numbers(values: Iterable[Any]) -> bool:
    return type(values) is array or set(map(type, values)) <= {int, float, type(None)}


def not_numeric(world: World, values: Sequence[Any], purpose: str) -> DataflowError | None:
    """The error for the first value that is neither a number nor `Nothing`."""
    if _are_numbers(values):
        return None
    culprit = next(value for value in values if not _are_numbers((value,)))
    if type(culprit) is DataflowError:
        return culprit
    found = f"{display(world, culprit)}, of type {simple_type_name(world, culprit)}"
    return world.illegal_argument(f"Can only compute {purpose} on integers and floats, but got {found}.")


def _addable(numbers: Sequence[Any]) -> Sequence[Any]:
    """Integers stay exact unless there is a float among them."""
    return floats(numbers) if type(numbers) is not array and len(set(map(type, numbers))) > 1 else numbers


def floats(numbers: Sequence[Any]) -> list[float]:
    try:
        return list(map(float, numbers))
    except OverflowError:
        return list(map(to_float, numbers))


def _added(numbers: Sequence[Any]) -> Any:
    """The sum from left to right. From Python 3.12 on, `sum` rounds differently."""
    return sum(numbers) if sys.version_info < (3, 12) else reduce(add, numbers, 0)


def mean(numbers: Sequence[Any]) -> float:
    return ieee_divide(to_float(_added(numbers)), len(numbers))


def deviations(numbers: Sequence[float]) -> list[float]:
    centre = mean(numbers)
    return [number - centre for number in numbers]


def dot(left: Iterable[float], right: Iterable[float]) -> float:
    return sum(map(mul, left, right), 0.0)


def _from_moments(name: str, population: bool, count: int, squares: float, highest: float) -> float:
    """A statistic from sums of deviations: squared, and raised to the statistic's own order."""
    if count < (_ORDERS[name] - (population and name != "Skew")):
        return math.nan
    variance = squares / (count if population else count - 1)
    if name == "Variance":
        return variance
    if name == "Standard_Deviation":
        return math.sqrt(variance)
    if name == "Skew":
        weight = 1 / count if population else count / ((count - 1) * (count - 2))
        return weight * ieee_divide(highest, variance * math.sqrt(variance))
    weighted = ieee_divide(highest, variance * variance) * count * (count + 1) / (count - 1)
    return (weighted - 3 * (count - 1) ** 2) / ((count - 2) * (count - 3))


def _running_from_moments(name: str, population: bool, numbers: Sequence[float]) -> Iterator[float]:
    """Updates the central moments with each number, which loses less precision than sums of powers do."""
    centre = squares = cubes = fourths = 0.0
    for count, number in enumerate(numbers, 1):
        step = (number - centre) / count
        gain = step * step * count * (count - 1)
        centre += step
        fourths += step * (gain * step * (count * count - 3 * count + 3) + 6 * step * squares - 4 * cubes)
        cubes += step * (gain * (count - 2) - 3 * squares)
        squares += gain
        yield _from_moments(name, population, count, squares, cubes if name == "Skew" else fourths)


def _summary(name: str, population: bool, numbers: Sequence[Any]) -> Any:
    if name == "Count":
        return len(numbers)
    if name == "Sum":
        return _added(_addable(numbers))
    if name == "Product":
        return math.prod(_addable(numbers)) if numbers else 0
    if name == "Mean":
        return mean(_addable(numbers))
    offsets = deviations(floats(numbers))
    squares = list(map(mul, offsets, offsets))
    highest = dot(squares, offsets if name == "Skew" else squares) if _ORDERS[name] > 2 else 0.0
    return _from_moments(name, population, len(offsets), sum(squares), highest)


def _summaries(name: str, population: bool, numbers: Sequence[Any]) -> Iterator[Any]:
    if name == "Count":
        return iter(range(1, len(numbers) + 1))
    if name in ("Sum", "Product"):
        return accumulate(_addable(numbers), mul if name == "Product" else None)
    if name == "Mean":
        return (to_float(total) / count for count, total in enumerate(accumulate(_addable(numbers)), 1))
    return _running_from_moments(name, population, floats(numbers))


@builtin
@bulk("data")
@inline
def summarize(world: World, data: Vector, name: str, population: bool, running: bool) -> object:
    """The statistic with this constructor's name: of all the data, or of each prefix of it."""
    if is_unboxed(data):
        if not running and name in ("Sum", "Mean", "Count"):
            return _of_total(data, name)
        totals = _running_totals(data) if running and name == "Sum" else None
        if totals is not None:
            return totals
    return _summarize(world, data, name, population, running)


@inline
def _running_totals(data: Vector) -> Any:
    """None if a number is missing, or a total needs a box."""
    totals = blank_like(data, data.length)
    total: Any = -0.0 if type(data) is FloatVector else 0
    index = 0
    while index < data.length:
        total += data.items[data.start + index]
        if not (total == total if type(data) is FloatVector else fits_word(total)):
            return None
        totals.items[index] = total
        index += 1
    return totals


@inline
def _of_total(data: Vector, name: str) -> Any:
    total: Any = 0.0 if type(data) is FloatVector else 0
    index = count = 0
    while index < data.length:
        number = data.items[data.start + index]
        if number == number:
            total += number
            count += 1
        index += 1
    if name == "Mean":
        return ieee_divide(to_float(total), float(count))
    return count if name == "Count" or count == 0 else total


def _summarize(world: World, data: Vector, name: str, population: bool, running: bool) -> object:
    numbers = _present(data)
    if name != "Count" and (problem := not_numeric(world, numbers, name)):
        return problem
    if not running:
        return _summary(name, population, numbers)
    summaries = _summaries(name, population, numbers)
    if len(numbers) == data.length:
        return vector_of(summaries)
    latest = _summary(name, population, ())
    return vector_of([(latest := next(summaries)) if is_present(value) else latest for value in plain_values(data)])


@builtin
@bulk("data")
@inline
def extreme_number(data: Vector, greatest: bool) -> object:
    """Nothing, unless the data are numbers."""
    if not is_unboxed(data) or data.length == 0:
        return _extreme_number(data, greatest)
    best = data.items[data.start]
    index = 1
    while index < data.length:
        number = data.items[data.start + index]
        if (number > best if greatest else number < best) or best != best:
            best = number
        index += 1
    return best if best == best else None


def _extreme_number(data: Vector, greatest: bool) -> object:
    numbers = _present(data)
    return (max if greatest else min)(numbers, default=None) if _are_numbers(numbers) else None


@builtin
@inline
def all_numbers(data: Vector) -> bool:
    return type(data) is IntVector or _all_numbers(data)


def _all_numbers(data: Vector) -> bool:
    return _is_complete(data) or all(
        type(value) is int or (type(value) is float and value == value) for value in plain_values(data)
    )
