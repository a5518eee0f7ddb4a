"""`--trace`, `--stats` and `--dump`, through the command."""

import json
import re

PROGRAM = """
    half n = if n < 900 then n.div 2 else n / 2
    sum items f = items.fold 0 acc-> n-> acc + f n
    main =
        sum (0.up_to 1000) half + sum (0.up_to 1000) (+ 1)
"""


def test_trace_stats_and_dump_agree(write_enso, command, tmp_path):
    path = write_enso(PROGRAM)
    flags = "--jit-threshold 100 --trace compilation,inlining,deopt,splitting --stats stats.json --dump dump"
    outcome = command(*flags.split(), path)
    assert outcome[:2] == (0, "750025.0\n")
    assert all(re.match(r"\[(compilation|inlining|deopt|splitting)\] ", line) for line in outcome.err.splitlines())
    assert re.search(r"\[inlining\] +inlined Main\.half at .*Main\.enso:3:\d+", outcome.err)
    assert re.search(r"\[deopt\] #\d+ .* at .*Main\.enso:2:\d+: ", outcome.err)

    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["compilations"] == outcome.err.count("[compilation] #") > 0
    assert stats["invalidations"] == outcome.err.count("the code is discarded") > 0
    assert stats["splits"] == outcome.err.count("[splitting] split") > 0
    assert stats["evaluation_seconds"] > 0 < stats["backend_seconds"]

    for extension, mark in ("ir", "function("), ("ll", "define "), ("s", "body"):
        files = [file for file in (tmp_path / "dump").iterdir() if file.suffixes[-1] == f".{extension}"]
        assert len({file.name[:4] for file in files}) == stats["compilations"]
        assert all(mark in file.read_text() for file in files)


def test_residual_ir_is_the_same_from_run_to_run(write_enso, command, tmp_path):
    path = write_enso(PROGRAM)
    for folder in "first", "second":
        assert command("--jit-threshold", 100, "--dump", folder, path).status == 0
    first, second = (
        {file.name: file.read_text() for file in (tmp_path / name).glob("*.ir")} for name in ("first", "second")
    )
    assert first == second != {}
