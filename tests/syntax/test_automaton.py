import subprocess
import sys
from pathlib import Path

from interp.syntax import automaton, generate


def test_tables_match_the_grammar():
    assert Path(automaton.__file__).read_text("utf-8") == generate.render_tables(), (
        "run python -m interp.syntax.generate"
    )


def modules_loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    root = Path(automaton.__file__).parents[2]
    return set(subprocess.check_output([sys.executable, "-S", "-c", script], cwd=root, text=True).split())


def test_compiling_imports_nothing_slow():
    loaded = modules_loaded_by("import interp.syntax, interp.ir.lowering; interp.syntax.parse('main = 1')")
    assert "interp.syntax.automaton" in loaded
    assert loaded.isdisjoint({"lark", "typing", "dataclasses", "difflib", "pickle", "decimal"})


def test_what_a_cache_stores_imports_no_parser():
    loaded = modules_loaded_by("import interp.ir.outline, interp.ir.diagnostics, interp.ir.scope")
    assert "interp.ir.tree" in loaded
    assert loaded.isdisjoint({"interp.syntax", "interp.ir.lowering", "re", "enum", "typing"})
