"""The texts of a vector's elements, and joining them."""

from __future__ import annotations

from interp.builtins.printing.floats import float_text
from interp.builtins.printing.showing import Showing
from interp.builtins.vectors.bulk import plain_values
from interp.framework.arrays import joined, new_objects
from interp.framework.directives import INTERPRETING, apart, assume_class, inline
from interp.framework.loops import Loop
from interp.framework.nodes import BranchProfile, ClassProfile
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.text import Rope, flatten
from interp.values.vectors import FloatVector, IntVector, ObjectVector, Vector, element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@builtin
@inline
def join(world: World, mixed: BranchProfile, vector: Vector, separator: str, prefix: str, suffix: str) -> object:
    text = joined(separator, vector.items, vector.start, vector.length)
    if text is None:
        mixed.enter()
        text = _join_ropes(vector, separator)
        if text is None:
            return _join_mixed(world, vector, separator, prefix, suffix)
    return text if len(prefix) + len(suffix) == 0 else prefix + text + suffix


@apart
@inline
def _join_ropes(vector: Vector, separator: str) -> str | None:
    items, index = new_objects(vector.length), 0
    while index < vector.length:
        item = element(vector, index)
        items[index] = flatten(item) if type(item) is Rope else item
        index += 1
    return joined(separator, items, 0, len(items))


def _join_mixed(world: World, vector: Vector, separator: str, prefix: str, suffix: str) -> object:
    texts = plain_values(vector)[0]
    for text in texts:
        if type(text) is DataflowError:
            return text
        if type(text) is not str:
            comment = "expected each element to join to be {exp}, but got {got}"
            raise world.panic("Errors.Common.Type_Error.Error", world.type_of(str), text, comment)
    return prefix + separator.join(texts) + suffix


class Texts(Loop, Helper):
    """The state is the index, the vector, and the array of texts."""

    counters = (0,)

    def __init__(self, place: Place) -> None:
        Loop.__init__(self, place.root, place.location)
        self.storages = ClassProfile()
        self.showing = Showing(place)

    def step(self, state: tuple[Any, ...]) -> tuple[bool, tuple[Any, ...]]:
        index, vector, items = state
        self.storages.note(vector)
        assume_class(items, list)
        items[index] = self.showing.show(element(vector, index))
        return index + 1 < vector.length, (index + 1, vector, items)


@builtin
@inline
def texts(loop: Texts, vector: Vector) -> object:
    """The `to_text` of each element.

    It has a second form, for Python: a turn of a loop that may call guest code takes ten times as long as `str` there.
    """
    items = new_objects(vector.length)
    all_at_once = _texts_in_c(vector) if INTERPRETING and vector.length > 1 else None
    if all_at_once is not None:
        items[:] = all_at_once
        loop.step((0, vector, items))  # which shows the loop what it is to be compiled for
    elif vector.length > 0:
        loop.run((0, vector, items))
    return ObjectVector(items, 0, vector.length)


def _texts_in_c(vector: Vector) -> Any:
    values = vector.values()
    if type(vector) is IntVector:
        return map(str, values)
    if type(vector) is FloatVector:
        return map(float_text, values)
    return values if set(map(type, values)) == {str} else None
