"""`interp cache`: look at, fill or empty the IR cache."""

from __future__ import annotations

import argparse
import os
import sys

from interp.modules import Loader, LoadError
from interp.modules.cache import OBJECT_SUFFIX, Unusable, schema
from interp.modules.cache.archives import archives_in
from interp.modules.cache.decoding import Corrupt
from interp.modules.cache.folder import CacheFile, cache_folder
from interp.modules.cache.writing import cache_files, remove, size_limit

_INTERPRETER = ("interp.framework", "interp.values", "interp.nodes", "interp.builtins")


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="interp cache", description="Manage the IR cache.")
    actions = parser.add_subparsers(required=True, metavar="info|build|clear")
    actions.add_parser("info", help="list what is cached").set_defaults(action=_info)
    build = actions.add_parser("build", help="compile the bundled libraries, or the given files and projects")
    build.add_argument("paths", nargs="*", metavar="PATH")
    build.set_defaults(action=_build)
    actions.add_parser("clear", help="remove every cache file").set_defaults(action=_clear)
    options = parser.parse_args(argv)
    try:
        return options.action(options)
    except BrokenPipeError:
        raise
    except (LoadError, OSError) as error:
        print(f"interp cache: {error}", file=sys.stderr)
        return 1


def _info(options: argparse.Namespace) -> int:
    files, current = cache_files(cache_folder()), schema.version()
    print(f"Folder: {cache_folder()}")
    print(f"Size: {_size(sum(status.st_size for _, status in files))} of {_size(size_limit())}, in {len(files)} files")
    code = {path: status.st_size for path, status in files if path.endswith(OBJECT_SUFFIX)}
    if code:
        print(f"{_size(sum(code.values())):>10}  {len(code):>4} files of machine code")
    for path, status in files:
        if path in code:
            continue
        try:
            directory = CacheFile(path, current).directory
            about = f"{sum(key.startswith('code/') for key in directory.segments):>4} modules  {directory.owner}"
        except (Unusable, Corrupt) as reason:
            about = f"not in use: {path}: {reason}"
        print(f"{_size(status.st_size):>10}  {about}")
    return 0


def _build(options: argparse.Namespace) -> int:
    loader = Loader()
    loader.workspace.announces_first_build = False
    paths = options.paths or [library.root for library in loader.workspace.catalogue.bundled_libraries()]
    modules = [module for path in paths for module in loader.open_all(path)]
    for module in modules:
        loader.prepare(module)
    broken = [module for module in modules if any(problem.is_error for problem in loader.problems_in(module))]
    stencils = 0
    if not options.paths:
        _compile_bytecode()
        stencils = _build_base_tier(loader)
    failures = loader.close()
    print(f"{len(modules)} modules, of which {loader.stats['modules_compiled']} needed compiling.")
    if stencils:
        print(f"{stencils} stencils of the base tier.")
    if broken:
        failures.append(f"`interp check` will show the errors in {', '.join(broken)}")
    for failure in failures:
        print(f"interp cache: {failure}", file=sys.stderr)
    return 1 if failures else 0


def _compile_bytecode() -> None:
    """An editable install has none, and `PYTHONDONTWRITEBYTECODE` would keep it so."""
    import compileall

    compileall.compile_dir(os.path.dirname(os.path.dirname(__file__)), quiet=2)


def _build_base_tier(loader: Loader) -> int:
    import importlib
    import pkgutil

    from interp.framework.options import Options
    from interp.jit import can_compile
    from interp.session import Session

    tiers = Session(Options(), loader=loader).engine.load()
    if tiers is None or tiers.archive is None or not can_compile():
        return 0
    from interp.jit.base.catalogue import build_all, count_if_complete

    if count := count_if_complete(tiers.archive):
        return count
    for package in _INTERPRETER:
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
            importlib.import_module(module.name)
    earlier = next(filter(count_if_complete, archives_in(cache_folder())), None)
    return build_all(_INTERPRETER, tiers.archive, earlier, lambda *why: print(*why, sep=": ", file=sys.stderr))


def _clear(options: argparse.Namespace) -> int:
    files = cache_files(cache_folder())
    for path, _ in files:
        remove(path)
    print(f"Removed {len(files)} files ({_size(sum(status.st_size for _, status in files))}) from {cache_folder()}.")
    return 0


def _size(count: int) -> str:
    return f"{count / (1 << 20):.1f} MB" if count >= 1 << 20 else f"{count / 1024:.1f} KB"
