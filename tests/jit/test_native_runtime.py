"""Deep recursion, long lists, signals and memory, each in a process of its own."""

import json
import signal
import subprocess
import sys

import pytest


def test_recursion_100000_deep_alternates_between_tiers(write_enso, command, tmp_path):
    """Each forced deoptimisation goes on in the interpreter, whose next call is of machine code again."""
    source = """
        down n = if n == 0 then 0 else 1 + down n-1
        main =
            0.up_to 20 . each _-> down 20
            down 100000
    """
    outcome = command("--jit-threshold", 100, "--stress-deopt", 7, "--stats", "stats.json", write_enso(source))
    assert outcome == (0, "100000\n", "")
    assert json.loads((tmp_path / "stats.json").read_text())["deoptimizations"] > 5000


def test_dropping_a_million_cells_does_not_recurse(write_enso, command):
    source = """
        build n = 0.up_to n . fold List.Nil rest-> i-> List.Cons i rest
        main = 0.up_to 3 . fold 0 sum-> _-> sum + (build 1000000).head
    """
    assert command(write_enso(source)) == (0, "2999997\n", "")


def test_ctrl_c_stops_a_compiled_loop(write_enso):
    path = write_enso("spin n = @Tail_Call spin ((n + 1) % 1000)\nmain = spin 0")
    words = [sys.executable, "-m", "interp", "--trace", "compilation", str(path)]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "[compilation] #1" in process.stderr.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_loop_that_allocates_runs_in_constant_memory(settled):
    source = """
        import Standard.Base.Runtime.Ref.Ref
        setup = Ref.new Nothing
        run cell = 0.up_to 100000 . fold 0 acc-> i->
            cell.put (Pair.new [i, 0.5] (List.Cons i.to_text List.Nil))
            acc + 1
    """
    program = settled(source, 100000)
    assert program.allocations > 0
    before = sys.getallocatedblocks()
    program.time(5)
    assert sys.getallocatedblocks() - before < 1000


@pytest.mark.parametrize("word", ["", "item", "é", "日本"])
def test_texts_and_integers_are_joined_in_one_step(settled, word):
    numbers = [0, 9, 10, -1, -10, 12345, 2**63 - 1, -(2**63)]
    source = f"""
        setup = ["{word}", {numbers}.map (n-> n)]
        run input =
            lines = Vector.new 800 i->
                n = input.second.at i%8
                n.to_text + input.first + "," + i.to_text + input.first
            lines.join ";"
    """
    program = settled(source, ";".join(f"{numbers[i % 8]}{word},{i}{word}" for i in range(800)))
    assert max(len(op.arguments) for op in program.in_loop("join_texts")) >= 4


PAGE_ORDER = """
import itertools, sys
from interp.framework.options import Options
from interp.session import Session

session = Session(Options(jit_threshold=20))
session.check(name := session.loader.open(sys.argv[1]))
module = session.world.module(name)
for earlier in "map", "collect":
    cell, places = session.world.invoke(module, earlier, 100000), []
    while cell.layout:
        places.append(id(cell))
        cell = cell.f1
    print(sum(not 0 < one - following < 1000 for one, following in itertools.pairwise(places[:-1000])))
"""


def test_a_long_list_runs_one_way_through_pages_that_others_have_left(write_enso):
    source = """
        build n = 0.up_to n . fold List.Nil rest-> i-> List.Cons i rest
        map n = build n . map (+ 1) . length |> build
        collect n =
            length = build n . length
            Runtime.gc
            build length
    """
    done = subprocess.run([sys.executable, "-c", PAGE_ORDER, write_enso(source)], capture_output=True, text=True)
    assert [int(jumps) < 30 for jumps in done.stdout.split()] == [True, True], done.stdout + done.stderr
