"""Writes automaton.py, the LALR tables that lark builds from grammar.lark.

Importing lark and analysing the grammar take several times as long as the rest of a short run, so the
tables are kept in the source tree. A test checks that they are current.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lark.common import ParserConf
from lark.load_grammar import load_grammar
from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

STARTS = ["statement", "branch", "expression"]
_FOLDER = Path(__file__).parent
_HEADER = '''"""Generated from grammar.lark by `python -m interp.syntax.generate`. lalr.py explains the encoding."""

# ruff: noqa: E501
# fmt: off
'''


def render_tables() -> str:
    """The text of automaton.py. States and rules are numbered by content, so it is the same on every run."""
    grammar, _ = load_grammar((_FOLDER / "grammar.lark").read_text("utf-8"), "grammar.lark", [], False)
    _, rules, _ = grammar.compile(STARTS, set())
    rules.sort(key=lambda rule: (rule.origin.name, [symbol.name for symbol in rule.expansion]))
    analyzer = LALR_Analyzer(ParserConf(rules, {}, STARTS))
    analyzer.compute_lalr()
    table = analyzer.parse_table

    def shifted(state: Any, target: Any) -> Any:
        """Skips each state that could only give its one symbol another name."""
        (action, rule), *others = set(table.states[target].values()) or {(Shift, None)}
        if action is Shift or others or len(rule.expansion) != 1 or rule.alias:
            return target
        return shifted(state, table.states[state][rule.origin.name][1])

    order = [table.start_states[start] for start in STARTS]
    rows = []
    for state in order:  # grows as states are first reached
        row = {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action is Shift and (target := shifted(state, target)) not in order:
                order.append(target)
            row[str(symbol)] = order.index(target) if action is Shift else ~rules.index(target)
        rows.append(row)

    starts = {start: (index, order.index(table.end_states[start])) for index, start in enumerate(STARTS)}
    shapes = [(str(rule.origin.name), len(rule.expansion), str(rule.alias or "")) for rule in rules]
    return "\n".join(
        [
            _HEADER,
            f"STARTS = {starts!r}\n",
            "RULES = (",
            *(f"    {shape!r}," for shape in shapes),
            ")\n",
            "STATES: tuple[dict[str, int], ...] = (",
            *(f"    {row!r}," for row in rows),
            ")\n",
        ]
    )


if __name__ == "__main__":
    (_FOLDER / "automaton.py").write_text(render_tables(), "utf-8")
