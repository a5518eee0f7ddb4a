"""Probing and changing the tables behind dictionaries. `interp.values.dictionaries` explains them."""

from __future__ import annotations

from interp.builtins.comparison.equality import Comparison, Rules
from interp.builtins.comparison.hashing import GOLDEN, Hasher
from interp.builtins.comparison.key_warnings import KeyWarnings
from interp.framework.arrays import peek
from interp.framework.directives import (
    PROFILING,
    assume_class,
    deoptimize,
    inline,
    pure,
    repeatable,
    wrapping_multiply,
)
from interp.framework.nodes import BranchProfile, ConditionProfile, Node
from interp.nodes.primitives import Helper
from interp.nodes.sites import Place
from interp.values.dictionaries import (
    FREE,
    LONGEST_CHAIN,
    Binding,
    Dictionary,
    HashTable,
    Overlay,
    is_word,
    word_of,
    write_value,
)
from interp.values.functions import Marker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.world import World

ABSENT = Marker("absent")

_EDITS_SCANNED = 32
_TAG, ENTRY = 0x7FFFFFFF00000000, 0xFFFFFFFF
_ONE_IN_TAG = 1 << 32


@inline
def tag_of(code: int) -> int:
    """The upper half of a slot, which depends on all of the hash. It is odd, and so can be a stride too."""
    return wrapping_multiply(code, GOLDEN) & _TAG | _ONE_IN_TAG


@inline
def next_slot(slot: int, tag: int, mask: int) -> int:
    """A key's first slot is the low bits of its hash, so that runs of integers stay together."""
    return (slot + (tag >> 32)) & mask


@inline
def is_pending(overlay: Any) -> bool:
    assume_class(overlay, Overlay)
    return overlay.flat is None


class Form(Node):
    """Profiles which form a dictionary has. A site that sees chains only as a large one starts compiles none."""

    def __init__(self) -> None:
        self.chained = ConditionProfile()
        self.overlaid = ConditionProfile()

    def is_overlaid(self, dictionary: Dictionary) -> bool:
        return self.overlaid.test(type(dictionary.table) is Overlay)

    def flat(self, dictionary: Dictionary) -> Dictionary:
        """The same entries, in a chain or a table."""
        if not self.is_overlaid(dictionary):
            return dictionary
        overlay = dictionary.table
        assume_class(overlay, Overlay)
        flat = overlay.flattened() if overlay.flat is None else overlay.flat
        assume_class(flat, Dictionary)
        return flat

    def answering(self, dictionary: Dictionary, key: Any) -> Dictionary:
        """A chain or a table that has the same entry for a key, or lacks it too."""
        if not self.is_overlaid(dictionary):
            return dictionary
        overlay = dictionary.table
        assume_class(overlay, Overlay)
        flat = overlay.base.answering(overlay, key) if overlay.flat is None else overlay.flat
        assume_class(flat, Dictionary)
        return flat

    def is_chain(self, table: Any) -> bool:
        if self.chained.test(type(table) is Binding):
            if not PROFILING and self._were_outgrown():
                deoptimize()
            return True
        assume_class(table, HashTable)
        return False

    @pure
    def _were_outgrown(self) -> bool:
        tables, chains = self.chained.falses, self.chained.trues
        return chains <= LONGEST_CHAIN < tables // 4


class Prober(Helper):
    """Finds keys, for one call site."""

    warnings: KeyWarnings

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.warnings = KeyWarnings(place)
        self.form = Form()
        self.hasher = Hasher(place)
        self.integer_keys = Comparison(Rules(place, as_keys=True))
        self.boxed_keys = Comparison(Rules(place, as_keys=True))
        self.keys_are_integers = ConditionProfile()
        self.is_packed = ConditionProfile()
        self.has_word = ConditionProfile()
        self.is_old = ConditionProfile()
        self.met_vacancy = BranchProfile()

    @repeatable
    def search(self, chain: Any, key: Any) -> tuple[int, Any]:
        """The key's hash, and its newest binding or None."""
        code = self.hasher.hash(key)
        while chain is not None:
            assume_class(chain, Binding)
            if chain.hash == code and self.boxed_keys.same(chain.key, key, 0):
                break
            chain = chain.earlier
        return code, chain

    @repeatable
    def probe(self, table: HashTable, key: Any) -> tuple[int, int, int]:
        """The key's hash; then its slot and its entry in the newest version, or else a slot for it and -1."""
        code, word = self.hasher.hash(key), word_of(key)
        slot, tag = code & table.mask, tag_of(code)
        vacancy = -1
        while True:
            held = table.slots[slot]
            if held > FREE:
                if held & _TAG == tag and self._is_key(table, held & ENTRY, key, word):
                    return code, slot, held & ENTRY
            elif held == FREE:
                return code, (slot if vacancy < 0 else vacancy), -1
            else:
                self.met_vacancy.enter()
                if vacancy < 0:
                    vacancy = slot
            slot = next_slot(slot, tag, table.mask)

    def has_key(self, dictionary: Dictionary, key: Any) -> bool:
        dictionary = self.form.answering(dictionary, key)
        table = dictionary.table
        if self.form.is_chain(table):
            return self.search(table, key)[1] is not None
        code, _, entry = self.probe(table, key)
        return 0 <= entry < dictionary.count or self.later_edit(table, dictionary, key, code) >= 0

    def _is_key(self, table: HashTable, entry: int, key: Any, word: int) -> bool:
        if self.keys_are_integers.test(len(table.keys) == 0):
            return self.integer_keys.same(peek(table.hashes, entry), key, 0)
        if self.is_packed.test(word != 0) and self.has_word.test(peek(table.words, entry) == word):
            return True
        return self.boxed_keys.same(peek(table.keys, entry), key, 0)

    def later_edit(self, table: HashTable, dictionary: Dictionary, key: Any, code: int) -> int:
        """The first edit after this version that displaced the key's value, or -1."""
        if not self.is_old.test(table.edits != dictionary.edits):
            return -1
        edit = dictionary.edits - 1
        while True:
            edit = _next_edit(table, code, edit + 1)
            if edit < 0:
                return edit
            if self._is_key(table, table.log[edit], key, 0):
                # If this version has the key, the first later edit of that key is an edit of this version's entry.
                return edit if table.log[edit] < dictionary.count else -1


@inline
def _next_edit(table: HashTable, code: int, edit: int) -> int:
    """The first edit from `edit` on whose key has this hash, or -1."""
    if table.edits - edit > _EDITS_SCANNED:
        return _next_edit_by_index(table, code, edit)
    while edit < table.edits:
        if table.hashes[table.log[edit]] == code:
            return edit
        edit += 1
    return -1


def _next_edit_by_index(table: HashTable, code: int, edit: int) -> int:
    from bisect import bisect_left

    # The index is taken out of the table while it is extended, so no other thread sees it half done.
    index: Any
    index, table.edits_by_hash = table.edits_by_hash, None
    indexed: int = index[0] if index else 0
    by_hash: dict[int, list[int]] = index[1] if index else {}
    end = table.edits
    for newer in range(indexed, end):
        by_hash.setdefault(table.hashes[table.log[newer]], []).append(newer)
    edits = by_hash.get(code, ())
    at = bisect_left(edits, edit)
    found = edits[at] if at < len(edits) else -1
    table.edits_by_hash = end, by_hash
    return found


class Values(Node):
    """Reads and writes a table's values, in whichever array it has them."""

    def __init__(self) -> None:
        self.are_ints = ConditionProfile()
        self.are_floats = ConditionProfile()

    def read(self, table: HashTable, index: int) -> Any:
        if self.are_ints.test(len(table.ints) > 0):
            return table.ints[index]
        if self.are_floats.test(len(table.floats) > 0):
            return table.floats[index]
        return table.objects[index]

    def fits(self, table: HashTable, value: Any) -> bool:
        if self.are_ints.test(len(table.ints) > 0):
            return is_word(value)
        return type(value) is float or not self.are_floats.test(len(table.floats) > 0)

    def write(self, table: HashTable, index: int, value: Any) -> None:
        """The value `fits`."""
        has_ints = self.are_ints.test(len(table.ints) > 0)
        write_value(table, index, value, has_ints, not has_ints and self.are_floats.test(len(table.floats) > 0))

    def log(self, table: HashTable, entry: int, edit: int) -> None:
        """Saves an entry's value for older versions, and publishes the edit."""
        saved = len(table.hashes) + edit
        if self.are_ints.test(len(table.ints) > 0):
            table.ints[saved] = table.ints[entry]
        elif self.are_floats.test(len(table.floats) > 0):
            table.floats[saved] = table.floats[entry]
        else:
            table.objects[saved] = table.objects[entry]
        table.log[edit] = entry
        table.edits = edit + 1


@inline
def claim(table: HashTable, changes: int) -> bool:
    """Takes the right to make the next change in place. Only the newest version gets it, and only once."""
    if table.changes != changes:
        return False
    table.changes = changes + 1
    return True


class Reader(Prober):
    """Gives a key's value. Subclasses say what stands in for a missing one."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.values = Values()
        self.is_present = ConditionProfile()
        self.is_bound = ConditionProfile()
        self.was_displaced = ConditionProfile()

    def read(self, asked: Dictionary, key: Any, fallback: Any) -> Any:
        dictionary = self.form.answering(asked, key)
        table = dictionary.table
        if self.form.is_chain(table):
            binding = self.search(table, key)[1]
            if not self.is_bound.test(binding is not None):
                return self.missing(asked, key, fallback)
            assume_class(binding, Binding)
            return binding.value
        code, _, entry = self.probe(table, key)
        if self.is_present.test(0 <= entry < dictionary.count):
            value = self.values.read(table, entry)
            edit = self.later_edit(table, dictionary, key, code)
            if not self.was_displaced.test(edit >= 0):
                return value
        else:
            edit = self.later_edit(table, dictionary, key, code)
            if not self.was_displaced.test(edit >= 0):
                return self.missing(asked, key, fallback)
        return self.values.read(table, len(table.hashes) + edit)

    def missing(self, dictionary: Dictionary, key: Any, fallback: Any) -> Any:
        return fallback


@inline
def no_such_key(world: World, dictionary: Dictionary, key: Any) -> Any:
    return world.error_of("Errors.No_Such_Key.No_Such_Key.Error", (dictionary, key))


def look_up(world: World, dictionary: Dictionary, key: Any) -> Any:
    """A key's value or `ABSENT`, for plain Python."""
    return world.shared(Reader, lambda: Reader(world.host)).read(dictionary, key, ABSENT)
