"""Finds the applications in bench/apps/ and writes the generated ones, each with its twins."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from harness.shapes import SHAPES

APPS = Path(__file__).resolve().parents[1] / "bench" / "apps"


@dataclass(frozen=True)
class Program:
    enso: Path
    python: Path
    javascript: Path

    @classmethod
    def at(cls, stem: Path) -> Program:
        if stem.is_dir():
            return cls(stem, stem / "python" / "main.py", stem / "js" / "main.js")
        return cls(*(stem.with_suffix(suffix) for suffix in (".enso", ".py", ".js")))


def applications() -> dict[str, Program]:
    scripts = [path.with_suffix("") for path in APPS.glob("*.enso")]
    projects = [path.parent for path in APPS.glob("*/package.yaml")]
    return {stem.name: Program.at(stem) for stem in sorted(scripts + projects)}


def generate(shape: str, folder: Path) -> Program:
    for suffix, text in SHAPES[shape]().items():
        (folder / f"{shape}.{suffix}").write_text(text, encoding="utf-8")
    return Program.at(folder / shape)
