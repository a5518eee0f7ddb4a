import textwrap
import time

import pytest

from interp.ir.record import Record
from interp.modules import Loader, projects
from interp.modules.cache import schema


class Sandbox:
    """A folder of sources, with a cache and bundled libraries of its own."""

    def __init__(self, root):
        self.root = root
        self.cache = root / "cache" / "ir"

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return file

    def project(self, folder="App", manifest="", **modules):
        """`A__B="..."` is src/A/B.enso."""
        self.write(f"{folder}/package.yaml", f"name: {folder.rpartition('/')[2]}\n{manifest}")
        for name, text in modules.items():
            self.write(f"{folder}/src/{name.replace('__', '/')}.enso", text)
        return self.root / folder

    def base(self, **modules):
        return self.project("stdlib/Standard/Base", "namespace: Standard\n", **modules)

    def open(self, path="App", **options):
        loader = Loader(**options)
        return loader, loader.open(self.root / path)

    def messages(self, path="App"):
        loader, main = self.open(path)
        return [problem.diagnostic.message for problem in loader.diagnostics(main)]

    def body(self, path="App", method="main"):
        """The IR of a method's body, in a program that has no errors."""
        loader, main = self.open(path)
        assert [problem.format() for problem in loader.diagnostics(main) if problem.is_error] == []
        return loader.module(main).methods[method][0].code.load().body

    def run(self, path="App", **options):
        """Checks a program as a run would, saves the cache, and gives the unqualified names of what was compiled."""
        trace = []
        loader, main = self.open(path, trace=trace.append, **options)
        loader.diagnostics(main)
        loader.close()
        self.stats, self.trace = loader.stats, trace
        return sorted(line.split()[1].rpartition(".")[2] for line in trace if line.startswith("compiled "))

    @staticmethod
    def settle():
        """Waits until the times of the files just written can be trusted."""
        time.sleep(0.03)

    @staticmethod
    def plain(value):
        """All of a record, lazy parts included, as data that compares by value."""
        if isinstance(value, Record):
            return type(value).__name__, *(Sandbox.plain(getattr(value, field)) for field in value.fields)
        if isinstance(value, tuple):
            return tuple(map(Sandbox.plain, value))
        if hasattr(value, "load"):
            return "lazy", Sandbox.plain(value.load())
        if hasattr(value, "items"):
            return [(name, Sandbox.plain(item)) for name, item in value.items()]
        return repr(value)


@pytest.fixture
def box(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("ENSO_LIBRARY_PATH", raising=False)
    monkeypatch.delenv("INTERP_CACHE_LIMIT_MB", raising=False)
    monkeypatch.setattr(projects, "bundled_folder", lambda: str(tmp_path / "stdlib" / "Standard"))
    monkeypatch.setattr(schema, "version", lambda: "1" * 32)  # or editing the interpreter mid-test would fail it
    return Sandbox(tmp_path)


@pytest.fixture
def plain():
    return Sandbox.plain
