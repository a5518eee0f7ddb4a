"""Dictionaries against Python's own, under random changes to random versions."""

import random
import sys
import threading
from collections import Counter

import pytest

from interp.builtins.dictionaries import hash_tables, overlays
from interp.builtins.dictionaries.hash_tables import ABSENT, look_up
from interp.builtins.dictionaries.operations import Writer, dictionary_of
from interp.framework.options import Options
from interp.session import Session
from interp.values.dictionaries import EMPTY, Binding, HashTable
from interp.values.errors import DataflowError


@pytest.fixture
def world():
    return Session(Options(jit=False), embedded=True).world


KEYS = {
    "dense": list(range(40)),
    "same low bits": [n << 40 for n in range(-20, 20)],
    "mixed": [*range(20), *map(str, range(20)), 0.5, 2**70, None],
    "texts near a word's length": ["", *[pad * n + "a" for pad in ("\0", "a") for n in range(1, 10)], "a", "é", 1],
}
VALUES = {"integers": [1, 2, 3], "floats": [0.5, 1.5], "mixed": [1] * 200 + [0.5, "a", 2**70]}


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("keys", KEYS)
@pytest.mark.parametrize("branching", [0.002, 0.3])
def test_every_version_stays_what_it_was(world, keys, values, branching):
    chance, writer = random.Random(1), Writer(world.host)
    versions = [(EMPTY, {})]
    for _ in range(1500):
        dictionary, model = chance.choice(versions) if chance.random() < branching else versions[-1]
        key, value = chance.choice(KEYS[keys]), chance.choice(VALUES[values])
        if chance.random() < 0.7:
            versions.append((writer.insert(dictionary, key, value, True), {**model, key: value}))
        elif key in model:
            versions.append((writer.remove(dictionary, key), {k: v for k, v in model.items() if k != key}))
        else:
            assert type(writer.remove(dictionary, key)) is DataflowError
    for dictionary, model in versions:
        assert list(dictionary.entries()) == list(model.items())
        assert dictionary.size == len(model)
        for key in chance.sample(KEYS[keys], 5):
            assert look_up(world, dictionary, key) == model.get(key, ABSENT)


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("keys", KEYS)
def test_small_dictionaries_are_chains_until_they_outgrow_them(world, keys, values):
    chance, forms = random.Random(2), Counter()
    for _ in range(60):
        writer, dictionary, model = Writer(world.host), EMPTY, {}
        few = chance.sample(KEYS[keys], 7)
        for turn in range(11):
            key, value, replace = chance.choice(few), chance.choice(VALUES[values]), chance.random() < 0.8
            if turn > 4 and key in model and chance.random() < 0.2:
                dictionary = writer.remove(dictionary, key)
                del model[key]
            else:
                dictionary = writer.insert(dictionary, key, value, replace)
                model[key] = value if replace else model.get(key, value)
            forms[type(dictionary.table)] += 1
            assert (list(dictionary.entries()), dictionary.size) == (list(model.items()), len(model))
            assert [look_up(world, dictionary, key) for key in few] == [model.get(key, ABSENT) for key in few]
    assert forms[Binding] > 300 and forms[HashTable] > 100


@pytest.mark.parametrize("entries_per_use", [1, 8])
@pytest.mark.parametrize("keys", ["dense", "mixed"])
def test_overlaid_versions_stay_what_they_were(world, keys, entries_per_use, monkeypatch):
    monkeypatch.setattr("interp.builtins.dictionaries.operations.SMALLEST_OVERLAID", 9)
    monkeypatch.setattr("interp.builtins.dictionaries.overlays._ENTRIES_PER_USE", entries_per_use)
    test_every_version_stays_what_it_was(world, keys, "mixed", 0.3)


def test_short_branches_of_a_large_version_are_not_copied(run_enso, tier, monkeypatch):
    copies, flattened = [], overlays.Base.flattened
    monkeypatch.setattr(overlays.Base, "flattened", lambda *given: copies.append(1) or flattened(*given))
    outcome = run_enso(
        """
        main =
            base = 0.up_to 4096 . fold Dictionary.empty (d-> i-> d.insert i i)
            branch i = base.insert -1 i . remove i . insert 9 0
            IO.println (0.up_to 9 . map (i-> branch i |> d-> [d.size, d.at -1, d.contains_key i, d.get 10]) . last)
            long = 0.up_to 100 . fold (branch 0) (d-> i-> d.insert i -i)
            IO.println [long.keys.take (..Last 2), long.at 50, base.at 50, branch 1 == branch 1]
        """,
        **tier,
    )
    assert outcome.lines == ["[4096, 8, False, 10]", "[[-1, 0], -50, 50, True]"]
    assert 1 <= len(copies) <= 3


def test_an_old_version_does_not_walk_the_later_edits_of_a_key(world, monkeypatch):
    writer, steps, next_edit = Writer(world.host), [], hash_tables._next_edit
    old = newer = dictionary_of(world, [(key, 0) for key in range(300)] + [(0, 1)])
    for turn in range(200):
        newer = writer.insert(newer, -1, turn, True)
    monkeypatch.setattr(hash_tables, "_next_edit", lambda *given: steps.append(1) or next_edit(*given))
    assert (newer.table is old.table, look_up(world, old, -1), len(steps)) == (True, ABSENT, 1)


def test_versions_stay_what_they_were_when_copies_are_compiled():
    world = Session(Options(jit_threshold=20, verify=True), embedded=True).world
    test_every_version_stays_what_it_was(world, "mixed", "mixed", 0.3)
    test_every_version_stays_what_it_was(world, "dense", "floats", 0.02)
    assert world.engine.stats["compilations"] >= 2


@pytest.mark.parametrize("size", [3, 1000])
def test_a_line_of_changes_copies_a_constant_for_each(world, size):
    writer = Writer(world.host)
    dictionary, copied, changes = EMPTY, 0, 6000
    for turn in range(changes):
        table, key = dictionary.table, turn % size
        dictionary = writer.insert(dictionary, key, turn, True)
        if turn % 7 == 0:
            dictionary = writer.remove(dictionary, key)
        copied += len(getattr(dictionary.table, "ints", "")) if dictionary.table is not table else 0
    assert copied < 12 * changes


def test_threads_that_start_from_one_version_do_not_see_each_other(world):
    start = dictionary_of(world, [(key, 0) for key in range(20)] + [(0, 0)])
    outcomes = {}

    def work(mark):
        writer, dictionary, seen = Writer(world.host), start, set()
        for turn in range(2000):
            dictionary = writer.insert(dictionary, turn % 30, mark, True)
            seen.add(look_up(world, start, turn % 20))
        outcomes[mark] = set(dictionary.values()), seen

    threads = [threading.Thread(target=work, args=(mark,)) for mark in range(1, 5)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert outcomes == {mark: ({mark}, {0}) for mark in range(1, 5)}
