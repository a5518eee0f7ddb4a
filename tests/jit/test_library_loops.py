"""What is left of common library idioms in a hot loop."""

import datetime
import sys
from pathlib import Path

import pytest

from interp.builtins.vectors import reading
from interp.framework.nodes import BranchProfile, Memo
from interp.jit.evaluator.outlining import is_worth_outlining

PROGRAM = """
from Standard.Base import all

setup = {setup}

run input = {run}
"""
WORDS = 'Vector.new 3000 i-> "w" + (i % 70).to_text'


def allocated_in_loop(program):
    return {op.info.__name__ for op in program.in_loop("allocate")}


def test_a_look_up_and_the_insertion_after_it_share_a_probe(settled):
    counting = "(input.fold Dictionary.empty (counts-> word-> counts.insert word (counts.get word 0)+1)).at 'w5'"
    program = settled(PROGRAM.format(setup=WORDS, run=counting), len(range(5, 3000, 70)))
    assert [op.info.name for op in program.in_loop("load")].count("hash") == 1


def test_a_look_up_after_an_insertion_probes_again(settled):
    step = "counts-> key-> counts.insert key 1 |> (added-> added.insert key (added.get key 0)+1)"
    run = f"(0.up_to input . fold Dictionary.empty ({step})).fold 0 (+)"
    assert settled(PROGRAM.format(setup="3000", run=run), 6000).compilations


def test_short_text_keys_are_not_fetched(settled):
    setup = f"({WORDS}) |> words-> [words, Dictionary.from_vector (words.distinct.map (word-> [word+'', 1]))]"
    program = settled(
        PROGRAM.format(setup=setup, run="input.first.fold 0 (sum-> word-> sum + input.last.at word)"), 3000
    )
    assert [op.info.name for op in program.in_loop("load")].count("first characters") == 1


def test_a_short_map_makes_its_array_and_nothing_else(settled):
    run = "0.up_to 1000 . fold 0 sum-> i-> sum + (input.map (x-> x + i)).last"
    program = settled(PROGRAM.format(setup="Vector.new 5 (i-> i)", run=run), sum(4 + i for i in range(1000)))
    assert (program.calls, allocated_in_loop(program)) == (0, set())


@pytest.mark.parametrize("options", [{}, {"jit_threshold": 40, "stress_deopt": 211}], ids=str)
@pytest.mark.parametrize("last_turn", ["pair.first", "Panic.throw 7"])
def test_a_loop_of_maps_keeps_nothing(watch, last_turn, options):
    step = f"pairs-> i-> pairs.map pair-> Pair.new (if i == 2999 then {last_turn} else pair.first+1) pair.second"
    loop = f"0.up_to 3000 . fold (Vector.new 5 i-> Pair.new i input) ({step})"
    source = PROGRAM.format(setup="0", run=f"Panic.catch Integer (({loop}).last.first) .payload")
    program, key = watch(source, **options), "".join(["k", "ey"])
    world, before = program.session.world, sys.getrefcount(key)
    results = {world.invoke(program.module, "run", key) for _ in range(3)}
    assert results == {7 if "Panic" in last_turn else 4 + 2999}
    assert program.compilations
    program.engine.collect_garbage()
    assert sys.getrefcount(key) == before


def test_a_map_whose_results_change_kind_settles(settled):
    run = "0.up_to 1000 . fold 0 sum-> i-> sum + (input.map (x-> if i % 2 == 0 then x else x + 0.5)).last"
    assert settled(PROGRAM.format(setup="Vector.new 5 (i-> i)", run=run), 4250.0).compilations


def test_mapping_a_list_allocates_only_its_cells(settled):
    run = "0.up_to 1000 . fold 0 sum-> i-> sum + (input.map (x-> x + i)).first"
    program = settled(PROGRAM.format(setup="[1, 2, 3].to_list", run=run), sum(1 + i for i in range(1000)))
    assert allocated_in_loop(program) == {"Cons"}


def test_dates_are_written_and_read_with_no_call_into_python(settled):
    run = (
        "0.up_to 3000 . fold 0 sum-> i-> sum + (Date.parse ((Date.new 2001).date_add i ..Day . format input) input).day"
    )
    days = sum((datetime.date(2001, 1, 1) + datetime.timedelta(i)).day for i in range(3000))
    assert settled(PROGRAM.format(setup='Date_Time_Formatter.from "dd/MM/yyyy"', run=run), days).calls == 0


@pytest.mark.parametrize(("distinct", "calls"), [(2, 2), (3, 9)])
def test_a_memo_lists_results_up_to_its_limit(distinct, calls):
    asked = []
    memo = Memo(lambda number: asked.append(number) or -number, 2)
    numbers = list(range(distinct)) * 3
    assert [memo.get((number,)) for number in numbers] == [-number for number in numbers]
    assert len(asked) == calls


def test_a_pair_of_numbers_is_one_allocation(settled):
    program = settled(PROGRAM.format(setup="Vector.new 3000 (* 1000)", run="(input.zip input).last.first"), 2999000)
    assert (program.allocations, allocated_in_loop(program)) == (1, {"PairVector"})


def test_a_literal_of_constants_is_made_once(settled):
    table = "[" + ", ".join(f"[{-n}, [{n * n}], 'w', Nothing, True]" for n in range(12)) + "]"
    run = f"0.up_to input . fold 0 total-> i-> total + ({table}.find (row-> row.first == -(i % 12))).second.first"
    settled(PROGRAM.format(setup="2400", run=run), 200 * sum(n * n for n in range(12))).assert_loop_is_bare()


def test_a_small_dictionary_needs_no_table(settled):
    rows = "Vector.new input i-> Dictionary.empty.insert 'id' i . insert 'name' 'n' . insert 'id' i+1"
    program = settled(PROGRAM.format(setup="3000", run=f"({rows}).last.at 'id'"), 3000)
    assert (program.calls, allocated_in_loop(program)) == (0, {"Binding", "Dictionary"})


def test_a_large_dictionary_is_not_compiled_for_its_first_few_entries(settled):
    run = "(0.up_to input . fold Dictionary.empty (counts-> i-> counts.insert i (counts.get i 0)+1)).size"
    program = settled(PROGRAM.format(setup="3000", run=run), 3000)
    failures = program.engine.stats["deoptimizations"]
    program.time(5)
    assert "Binding" not in allocated_in_loop(program) and program.engine.stats["deoptimizations"] == failures


def test_a_site_with_chains_and_tables_stays_native(settled):
    step = "all-> i-> all.insert i%40 ((all.get i%40 Dictionary.empty).insert i%13 i)"
    run = f"0.up_to 20 . fold 0 sum-> _-> sum + (0.up_to input . fold Dictionary.empty ({step}) . at 7).size"
    assert not settled(PROGRAM.format(setup="600", run=run), 20 * 13).in_loop("call_python", "call_pure")


def test_the_keys_of_a_dictionary_with_gaps_are_found_natively(settled):
    step = "queue-> i-> queue.remove queue.keys.first . insert i+50 i"
    run = f"(0.up_to 3000 . fold input ({step})).values.first"
    setup = "Dictionary.from_vector (Vector.new 50 i-> [i, i])"
    assert not settled(PROGRAM.format(setup=setup, run=run), 2950).in_loop("call_python", "call_pure")


@pytest.mark.parametrize("name", ["at", "length", "slice"])
def test_reading_a_vector_is_light_enough_for_a_quick_unit_to_inline(name):
    assert not is_worth_outlining(getattr(reading, name), [BranchProfile()])


@pytest.mark.parametrize(
    "idiom",
    [
        "([i, 3, 7].sort).length",
        "([i, 3, 7].distinct).length.min 1 + 2",
        "(input.sort by=(a-> b-> Ordering.compare a+i b+i)).length",
        "(input.map (x-> if x == 2 then 'two' else x+i)).length",
        "(input + input.map (_-> 'a')).length.div 2",
        "(i % 10).to_text.to_json.length",
    ],
)
def test_short_vectors_of_any_storage_need_no_python(watch, idiom):
    run = f"0.up_to 300 . fold 0 sum-> i-> sum + ({idiom})"
    program = watch(PROGRAM.format(setup="(0.up_to 3).to_vector", run=run), 900, top_tier=False)
    program.set_up()
    program.time(2)
    entered = set()
    sys.setprofile(lambda frame, event, _: event == "call" and entered.add(frame.f_code))
    try:
        program.time(1)
    finally:
        sys.setprofile(None)
    assert [code for code in entered if "builtins" in Path(code.co_filename).parts] == []


def test_a_look_up_of_a_text_does_not_look_for_the_warnings_of_comparators(settled):
    setup = f"({WORDS}) |> words-> [words, Hashset.from_vector words]"
    program = settled(PROGRAM.format(setup=setup, run="(input.first.filter input.last.contains).length"), 3000)
    assert "warnings" not in [op.info.name for op in program.in_loop("load")]
    assert "Storage" not in allocated_in_loop(program)


def test_looking_for_a_text_in_a_vector_calls_nothing(settled):
    run = "input.fold 0 sum-> word-> sum + input.index_of word"
    assert settled(PROGRAM.format(setup=WORDS, run=run), sum(i % 70 for i in range(3000))).calls == 0


def test_an_error_from_a_map_is_caught_without_python(settled):
    source = """
type Bad
    Error number
setup = [1, 2, 3]
run all = 0.up_to 3000 . fold 0 sum-> i->
    sum + (all.map (x-> if x == 2 then Error.throw (Bad.Error i) else x) . catch Bad .number)"""
    assert not settled(source, sum(range(3000))).in_loop("call_python", "call_pure")


def test_a_few_atoms_are_sorted_by_their_comparator_without_being_grouped(settled):
    source = """
type Cents
    Value count
type Cents_Comparator
    compare a b = Ordering.compare a.count b.count
    hash a = a.count
Comparable.from (that : Cents) = Comparable.new that Cents_Comparator
setup = 7
run middle = 0.up_to 3000 . fold 0 sum-> i-> sum + ([i, middle, 9].map Cents.Value . sort . first . count)"""
    program = settled(source, sum(min(i, 7) for i in range(3000)))
    called = {op.arguments[0] for unit in program.compilations for op in unit.residual if op.name == "call_python"}
    assert "group" not in {getattr(function, "__name__", "") for function in called}


def test_a_definition_from_literals_is_computed_once(settled):
    source = """
names = "zero one two".split " "
widths = Dictionary.from_vector [["zero", 4], ["one", 3], ["two", 3]]
setup = 0
run start = 0.up_to 3000 . fold start sum-> i-> sum + widths.at (names.at i%3)"""
    settled(source, 10_000).assert_loop_is_bare()
