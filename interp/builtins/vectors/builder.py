"""Building vectors. A builder keeps integers or floats unboxed until it is given something else.

One that was made for a long vector then goes on with a `Tagged` array, for as long as most of its items are numbers.
"""

from __future__ import annotations

from interp.builtins.vectors.bulk import copy_boxed, refusal
from interp.framework.arrays import (
    NO_FLOATS,
    NO_INTS,
    NO_OBJECTS,
    FloatArray,
    IntArray,
    ObjectArray,
    copy_items,
    new_floats,
    new_ints,
    new_objects,
    peek,
)
from interp.framework.directives import apart, assume_class, fits_word, inline
from interp.framework.nodes import BranchProfile, ConditionProfile
from interp.framework.records import Count, Record, record
from interp.nodes.primitives import Helper, Outlined, Raw, builtin
from interp.nodes.sites import Place
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned, gathered
from interp.values.vectors import (
    FLOAT_TAG,
    INT_TAG,
    OTHER_TAG,
    FloatVector,
    IntVector,
    ObjectVector,
    Tagged,
    TaggedVector,
    Vector,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_RESERVED = 1 << 27
_MOST_PROMISED = 1_000_000
"""A `Builder` takes no greater capacity on trust."""
_SHORTEST_TAGGED = 1024
_OTHERS_SHIFT = 4
"""A tagged array has room for a sixteenth of its items to be no numbers."""


@record
class Storage(Record):
    """At most one of the arrays is not empty, so having room in one also proves that it is the one in use."""

    ints: IntArray
    floats: FloatArray
    objects: ObjectArray
    length: Count
    expected: int
    warnings: object
    failure: object  # the error that stopped the loop that fills it
    tagging: Any = None  # if there is one, all three arrays are empty

    mutable = ("ints", "floats", "objects", "length", "warnings", "failure", "tagging")
    may_stay_virtual = True
    type_name = "Standard.Base.Internal.Storage.Storage"


@record
class _Tagging(Record):
    items: Tagged
    others: Count

    mutable = ("others",)


@inline
def _has_tag(item: Any) -> bool:
    return fits_word(item) if type(item) is int else type(item) is not bool


@inline
def _put_tagged(tagging: _Tagging, index: int, item: Any) -> bool:
    """False if there is no room, or no place for its kind."""
    assume_class(tagging, _Tagging)
    items = tagging.items
    if index >= len(items.tags):
        return False
    if type(item) is int and fits_word(item):
        items.tags[index], items.ints[index] = INT_TAG ^ items.usual, item
    elif type(item) is float:
        items.tags[index], items.floats[index] = FLOAT_TAG ^ items.usual, item
    elif _has_tag(item) and tagging.others < len(items.others):
        items.tags[index], items.ints[index] = OTHER_TAG ^ items.usual, tagging.others
        items.others[tagging.others] = item
        tagging.others += 1
    else:
        return False
    return True


@apart
@inline
def _start_tagging(storage: Storage, item: Any) -> None:
    """Its array of numbers stays in use. The item goes after them."""
    room, usual = storage.expected, INT_TAG if len(storage.ints) > 0 else FLOAT_TAG
    ints = storage.ints if usual == INT_TAG else new_ints(room)
    floats = storage.floats if usual == FLOAT_TAG else new_floats(room)
    storage.tagging = _Tagging(Tagged(new_ints(room), usual, ints, floats, new_objects(room >> _OTHERS_SHIFT)), 0)
    storage.ints, storage.floats = NO_INTS, NO_FLOATS
    _put_tagged(storage.tagging, storage.length, item)


@apart
@inline
def _stop_tagging(storage: Storage) -> None:
    tagging = storage.tagging
    assume_class(tagging, _Tagging)
    objects, index = new_objects(storage.length), 0
    while index < storage.length:
        objects[index] = Tagged.at(tagging.items, index)
        index += 1
    storage.objects, storage.tagging = objects, None


@record
class Builder(Record):
    storage: Storage
    keeps_warnings: bool

    type_name = "Standard.Base.Data.Vector.Builder"


class MakeRoom(Outlined):
    """Appends an item for which the storage has no room, or not of the right kind."""

    def execute(self, arguments: tuple[Any, ...]) -> Any:
        storage, item = arguments
        assume_class(storage, Storage)
        length = storage.length
        capacity = max(2 * length, storage.expected)
        if length == 0:
            reserve(storage, None)
        if storage.tagging is not None:
            _stop_tagging(storage)
        if type(item) is int and fits_word(item) and len(storage.ints) == length:
            storage.ints = _moved(storage.ints, new_ints(capacity), length, item)
        elif type(item) is float and len(storage.floats) == length:
            storage.floats = _moved(storage.floats, new_floats(capacity), length, item)
        elif _has_tag(item) and (
            max(length, _SHORTEST_TAGGED) < storage.expected == len(storage.ints) + len(storage.floats)
        ):
            _start_tagging(storage, item)
        else:
            _move_to_objects(storage, capacity)
            storage.objects[length] = item
        storage.length = length + 1


@inline
def _moved(old: Any, new: Any, length: int, item: Any) -> Any:
    copy_items(old, 0, new, 0, length)
    new[length] = item
    return new


@inline
def _move_to_objects(storage: Storage, capacity: int) -> None:
    """For a storage that is not tagging."""
    objects, length = new_objects(capacity), storage.length
    if length <= len(storage.objects):
        copy_items(storage.objects, 0, objects, 0, length)
    else:
        copy_boxed(storage.ints if len(storage.ints) > 0 else storage.floats, 0, objects, 0, length)
    storage.ints, storage.floats, storage.objects = NO_INTS, NO_FLOATS, objects


class Appender(Helper):
    def __init__(self, place: Place) -> None:
        self.make_room = MakeRoom(place)
        self.is_int = ConditionProfile()
        self.is_float = ConditionProfile()
        self.is_warned = ConditionProfile()
        self.fits_boxed = ConditionProfile()
        self.is_tagging = ConditionProfile()

    def has_seen_several(self) -> bool:
        """Of integers, floats and other items. Compiled code leaves at an item of a kind that has not been seen."""
        return (self.is_int.trues > 0 and self.is_int.falses > 0) or (
            self.is_float.trues > 0 and self.is_float.falses > 0
        )

    def append(self, storage: Storage, item: Any) -> None:
        length = storage.length
        if self.is_int.test(type(item) is int):
            if length < len(storage.ints) and fits_word(item):
                storage.ints[length] = item
                storage.length = length + 1
                return
        elif self.is_float.test(type(item) is float):
            if length < len(storage.floats):
                storage.floats[length] = item
                storage.length = length + 1
                return
        else:
            gathered(self.is_warned, storage, item)
        if self.fits_boxed.test(length < len(storage.objects)):
            storage.objects[length] = item
            storage.length = length + 1
        elif self.is_tagging.test(storage.tagging is not None) and _put_tagged(storage.tagging, length, item):
            storage.length = length + 1
        else:
            self.make_room.call((storage, item))


class Extender(Appender):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.is_alike = ConditionProfile()
        self.is_full = ConditionProfile()

    def extend(self, storage: Storage, vector: Any) -> None:
        if type(vector.items) is tuple:
            index = 0
            while index < vector.length:
                self.append(storage, peek(vector.items, vector.start + index))
                index += 1
        elif vector.length > 0:
            self._copy(storage, vector)
            storage.length += vector.length

    def _copy(self, storage: Storage, vector: Any) -> None:
        """Unused arrays are empty. So one of at least `storage.length` is in use, unless the storage is empty."""
        length = storage.length
        end = length + vector.length
        capacity = max(2 * length, max(end, storage.expected))
        if type(vector) is IntVector and self.is_alike.test(len(storage.ints) >= length):
            if self.is_full.test(len(storage.ints) < end):
                ints = new_ints(capacity)
                copy_items(storage.ints, 0, ints, 0, length)
                storage.ints = ints
            copy_items(vector.items, vector.start, storage.ints, length, vector.length)
        elif type(vector) is FloatVector and self.is_alike.test(len(storage.floats) >= length):
            if self.is_full.test(len(storage.floats) < end):
                floats = new_floats(capacity)
                copy_items(storage.floats, 0, floats, 0, length)
                storage.floats = floats
            copy_items(vector.items, vector.start, storage.floats, length, vector.length)
        elif type(vector) is ObjectVector and self.is_alike.test(len(storage.objects) >= length):
            if self.is_full.test(len(storage.objects) < end):
                objects = new_objects(capacity)
                copy_items(storage.objects, 0, objects, 0, length)
                storage.objects = objects
            copy_items(vector.items, vector.start, storage.objects, length, vector.length)
        else:
            _extend_boxed(storage, vector, capacity)


@apart
@inline
def _extend_boxed(storage: Storage, vector: Vector, capacity: int) -> None:
    assume_class(storage, Storage)
    if storage.tagging is not None:
        _stop_tagging(storage)
    if len(storage.objects) < storage.length + vector.length:
        _move_to_objects(storage, capacity)
    copy_boxed(vector.items, vector.start, storage.objects, storage.length, vector.length)


@inline
def reserve(storage: Storage, kind: type | None) -> None:
    storage.ints = new_ints(storage.expected, False) if kind is int else NO_INTS
    storage.floats = new_floats(storage.expected, False) if kind is float else NO_FLOATS
    storage.objects = new_objects(storage.expected) if kind is object else NO_OBJECTS


class Finisher(Helper, final=True):
    def __init__(self, place: Place) -> None:
        self.has_ints = ConditionProfile()
        self.has_floats = ConditionProfile()
        self.is_tagged = ConditionProfile()
        self.is_plain = ConditionProfile()

    def finish(self, storage: Storage) -> Any:
        """What has been appended so far. Later appends lie beyond the vector's window, so nothing is copied."""
        vector: Any
        tagging = storage.tagging
        if self.has_ints.test(len(storage.ints) > 0):
            vector = IntVector(storage.ints, 0, storage.length)
        elif self.has_floats.test(len(storage.floats) > 0):
            vector = FloatVector(storage.floats, 0, storage.length)
        elif self.is_tagged.test(tagging is not None):
            assume_class(tagging, _Tagging)
            vector = TaggedVector(tagging.items, 0, storage.length)
        else:
            vector = ObjectVector(storage.objects, 0, storage.length)
        return vector if self.is_plain.test(storage.warnings is None) else Warned(vector, storage.warnings)  # type: ignore[arg-type]


@inline
def empty_storage(expected: int) -> Storage:
    return Storage(NO_INTS, NO_FLOATS, NO_OBJECTS, 0, min(max(expected, 1), _MOST_RESERVED), None, None)


@builtin
@inline
def new(world: World, very_long: BranchProfile, expected: int) -> object:
    if expected > _MOST_RESERVED:
        very_long.enter()
        error = refusal(world, expected)
        if error is not None:
            return error
    return empty_storage(expected)


@builtin
@inline
def append(appender: Appender, storage: Storage, item: Raw) -> None:
    appender.append(storage, item)


@builtin
@inline
def append_all(extender: Extender, storage: Storage, vector: Vector) -> object:
    extender.extend(storage, vector)
    return storage


@builtin
@inline
def length(storage: Storage) -> int:
    return storage.length


@builtin
@inline
def to_vector(finisher: Finisher, storage: Storage) -> object:
    return finisher.finish(storage)


@builtin
@inline
def new_builder(capacity: int, keeps_warnings: bool) -> object:
    return Builder(empty_storage(min(capacity, _MOST_PROMISED)), keeps_warnings)


@builtin
@inline
def built_length(builder: Builder) -> int:
    return builder.storage.length


@builtin
@inline
def built(finisher: Finisher, builder: Builder) -> object:
    return finisher.finish(builder.storage)


@builtin
@inline
def storage_of(builder: Builder) -> object:
    return builder.storage


@builtin
@inline
def add(
    world: World, appender: Appender, failed: BranchProfile, warned: BranchProfile, builder: Builder, item: Raw
) -> None:
    """`Builder.append`. Its result is usually dropped, so an error leaves as a panic."""
    if type(item) is DataflowError:
        failed.enter()
        raise world.panic("Panic.Wrapped_Dataflow_Error.Error", item.payload)
    if type(item) is Warned:
        warned.enter()
        if not builder.keeps_warnings:
            item = item.value
    appender.append(builder.storage, item)
