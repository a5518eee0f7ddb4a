"""What the benchmarks' commands share: Markdown tables, and lists of choices."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable


def markdown(head: list[str], rows: Iterable[list[str]]) -> str:
    """A table whose first column is a label and whose others are figures."""
    lines = [head, ["---"] + ["--:"] * (len(head) - 1), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def figure(value: float) -> str:
    """Three significant digits, and no exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}" if value >= 0.001 else f"{value:.4f}"


def some_of(choices: Iterable[str]) -> Callable[[str], list[str]]:
    """An argparse type for names separated by commas, or `all`."""
    known = list(choices)

    def parse(words: str) -> list[str]:
        names = known if words == "all" else list(dict.fromkeys(filter(None, words.split(","))))
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"expected any of {', '.join(known)}, but got {name!r}")
        return names

    return parse
