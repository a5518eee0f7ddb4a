"""`interp doc`: the library reference, made from the doc comments when it is asked for."""

from __future__ import annotations

import argparse
import difflib
import textwrap
from pathlib import Path

from interp.modules import Loader, LoadError
from interp.modules.projects import Source
from interp.tools.doc_search import described
from interp.tools.reference import Entry, entries, flattened
from interp.tools.run import complain


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="interp doc",
        description="Show the public declarations of the standard libraries, with their doc comments. "
        "Without a name, the modules are listed.",
        epilog="examples: interp doc Vector; interp doc Text.split; interp doc sum; interp doc -o reference",
    )
    parser.add_argument("words", nargs="*", metavar="NAME", help="a module, type or method, or words to search for")
    parser.add_argument("--project", metavar="PATH", help="document this project or file instead")
    parser.add_argument("-o", dest="folder", type=Path, metavar="DIR", help="write it all as Markdown pages")
    parsed = parser.parse_args(argv)
    loader = Loader()
    loader.workspace.announces_first_build = False
    try:
        roots = [parsed.project] if parsed.project else [p.root for p in loader.workspace.catalogue.bundled_libraries()]
        modules = [name for root in roots for name in loader.open_all(root) if _is_documented(loader.find(name))]
        if parsed.folder:
            return _write(parsed.folder, _pages(loader, modules))
        if any(parsed.words):
            return _show(loader, modules, " ".join(parsed.words))
        print(*_pages(loader, modules), sep="\n")
    except LoadError as error:
        return complain(str(error))
    return 0


def _is_documented(source: Source) -> bool:
    return not source.is_synthetic and not (source.project and source in source.project.tests())


def _pages(loader: Loader, modules: list[str]) -> dict[str, list[Entry]]:
    pages = {}
    for name in modules:
        syntax = loader.workspace.syntax(loader.find(name))
        if not syntax.private and "Internal" not in name.split("."):
            pages[name] = [entry for entry in flattened(entries(syntax, loader.source(name))) if not entry.node.private]
    return {name: page for name, page in pages.items() if page}


def _show(loader: Loader, modules: list[str], wanted: str) -> int:
    """What has this name. A plain word, or a name that nothing has, is also sought in the descriptions."""
    word = wanted.rpartition(".")[2]
    likely = [name for name in modules if name.endswith(word) or word in loader.source(name)]
    likely.sort(key=lambda name: not name.endswith(f".{word}"))  # a type's own module, before its extensions
    shown: list[Entry] = []
    for module, page in _pages(loader, likely).items():
        found = [entry for entry in page if _is_named(module, entry, wanted)]
        if found:
            print(module)
        for entry in found:
            print(textwrap.indent(f"{entry.heading}\n{textwrap.indent(entry.doc, '    ')}".rstrip(), "  "), end="\n\n")
        shown += found
    is_searched = "." not in wanted and (wanted.islower() or not shown)
    if is_searched and (lines := list(described(_pages(loader, modules), wanted, shown))):
        print(f"{'Also found' if shown else 'Found'} by searching for {wanted}:", *lines, sep="\n")
        return 0
    if shown:
        return 0
    names = {name for page in _pages(loader, modules).values() for e in page for name in (e.name, e.node.name.text)}
    close = difflib.get_close_matches(wanted, names, n=1)
    return complain(f"Nothing is called {wanted}." + "".join(f" Did you mean `{name}`?" for name in close))


def _is_named(module: str, entry: Entry, wanted: str) -> bool:
    """Whether `wanted` is the end of the entry's qualified name, or of that of its type or module."""
    owner = entry.name.rpartition(".")[0]
    return any(f".{name}".endswith(f".{wanted}") for name in (f"{module}.{entry.name}", f"{module}.{owner}", module))


def _write(folder: Path, pages: dict[str, list[Entry]]) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    for module, page in pages.items():
        sections = [f"{'##' if e.kind == 'type' else '###'} `{e.name}`\n\n{e.markdown()}\n" for e in page]
        (folder / f"{module}.md").write_text("\n".join([f"# {module}\n", *sections]), encoding="utf-8")
    links = "".join(f"- [{module}]({module}.md)\n" for module in pages)
    (folder / "index.md").write_text(f"# Library reference\n\n{links}", encoding="utf-8")
    print(f"Wrote {len(pages)} pages and index.md to {folder}.")
    return 0
