"""`interp bench --cascade --peak`."""

from interp.framework.options import Options
from interp.tools.bench.cascade import Case, main, prepare_enso


def test_cold_records_leave_the_compiler_to_the_first_run(tmp_path):
    program = prepare_enso(Case("random", "pipe_left", 6, ""), 100, tmp_path, Options(jit_threshold=20), cold=True)
    assert program.session.engine.tiers is None
    program.time()
    assert program.session.stats["compilations"] > 0


def test_report(capsys):
    assert main(["--peak", "--records", "20", "--no-jit"]) == 0
    assert "ms a run, reached after" in capsys.readouterr().out


def test_making_many_cold_records_does_not_put_the_base_tier_off(tmp_path):
    program = prepare_enso(Case("random", "pipe_left", 6, ""), 5000, tmp_path, Options(base_threshold=50), cold=True)
    assert program.session.engine.base_after == 50
