"""How soon `interp lsp` answers in a project of 20,000 lines: `python bench/language_server.py`."""

import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from harness.lsp_client import Client

PART = """\
## Doc.
type T{0}
    V a b=1

    m self k = self.a * k + self.b

f{0} xs =
    ys = xs.map (x-> (T{0}.V x).m {0}) . filter (> 2)
    IO.println (ys.fold 0 (+) + f0 [])

"""
PARTS = 2000
TYPED = {"completion": ["xs.fo", "(T0.V 1).m", "f12", "IO.pr"], "signatureHelp": ["xs.fold 0 "]}


def write_project(folder, modules):
    """Gives the path of `Main`, which imports all from every other module."""
    (folder / "src").mkdir()
    (folder / "package.yaml").write_text("name: Big\n")
    for number in reversed(range(modules)):
        imports = ["project.Main import f0"] if number else [f"project.M{n} import all" for n in range(1, modules)]
        text = "".join(f"from {line}\n" for line in ["Standard.Base import all", *imports])
        path = folder / "src" / (f"M{number}.enso" if number else "Main.enso")
        path.write_text(text + "".join(map(PART.format, range(number, PARTS, modules))), encoding="utf-8")
    return path


def measure(client, path):
    """The seconds from each keystroke on a last line to each kind of answer."""
    uri, text, taken = path.as_uri(), path.read_text(encoding="utf-8") + "main xs =\n    ", defaultdict(list)
    line = text.count("\n")

    def timed(name, action, *arguments, **more):
        start = time.perf_counter()
        answer = action(*arguments, **more)
        taken[name].append(time.perf_counter() - start)
        return answer

    def type_and_ask(request, typed):
        client.edit(uri, typed, (line, 4), (line, 99))
        return client.at(request, uri, line, 4 + len(typed))

    client.open(uri, text)
    for request, lines in TYPED.items():
        for whole in lines:
            for length in range(1, len(whole) + 1):
                answer = timed(request, type_and_ask, request, whole[:length])
            if not answer or answer.get("items") == []:
                raise SystemExit(f"The server gave no {request} for {whole}.")
    for number in range(5):
        timed("diagnostics", client.change, uri, f"f{number * 40} xs", (line, 4), (line, 99))
        timed("definition", client.at, "definition", uri, line, 4)
        timed("references", client.at, "references", uri, line, 4, context={"includeDeclaration": True})
        timed("semantic tokens", client.request, "textDocument/semanticTokens/full", textDocument={"uri": uri})
    return taken


def main():
    for modules in 40, 1:
        print(f"{modules} modules of {PARTS * len(PART.splitlines()) // modules:,} lines: median, longest")
        client = Client()
        try:
            with tempfile.TemporaryDirectory() as folder:
                for name, times in measure(client, write_project(Path(folder), modules)).items():
                    print(f"  {name:<16}{statistics.median(times) * 1000:5.0f} ms {max(times) * 1000:5.0f} ms")
        finally:
            client.process.kill()


if __name__ == "__main__":
    main()
