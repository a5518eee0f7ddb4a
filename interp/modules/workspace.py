"""The products of each module, taken from the cache while they are current and made afresh when not.

There are two. An `Interface` needs only the module's text, so import cycles never wait. `Code` also needs
the interfaces that its names lead to. Neither is touched until something asks for it, and nothing that
parses or lowers is imported until something is stale.
"""

from __future__ import annotations

import sys

from interp.ir import tree
from interp.modules.cache.decoding import Corrupt
from interp.modules.cache.entries import Code, Interface, Receipt, Witness
from interp.modules.cache.folder import Cache
from interp.modules.files import Files, digest
from interp.modules.projects import Catalogue, Source
from interp.pauses import without_collector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from interp.syntax import tree as syntax

    News = tuple[dict[str, dict[str, bytes]], dict[str, int]]

_COUNTERS = (
    "modules_parsed",
    "modules_compiled",
    "modules_read",
    "modules_revalidated",
    "interfaces_read",
    "bodies_decoded",
    "cache_entries_damaged",
    "cache_files_written",
)
_WORK_DONE = "modules_parsed", "modules_compiled", "modules_revalidated"


def _ignore(message: str) -> None:
    pass


class Workspace:
    def __init__(self, use_caches: bool, trace: Callable[[str], None] | None) -> None:
        self.stats = dict.fromkeys(_COUNTERS, 0)
        self.trace = trace or _ignore
        self.cache = Cache(self.stats, self.trace, self._loaded) if use_caches else None
        self.files = Files()
        self.catalogue = Catalogue(self.cache, self.files)
        self.announces_first_build = use_caches
        self.debug = False

    def is_debugged(self, source: Source) -> bool:
        """Whether its code is compiled for `--debug`, which the cache never holds."""
        return self.debug and not source.is_bundled

    def holds(self, witness: Witness) -> bool:
        for name, root in witness.libraries:
            library = self.catalogue.library(name)
            if root != (library and library.root):
                return False
        return self.revisions(witness.paths) == witness.revisions

    def revisions(self, paths: str) -> str:
        return " ".join(map(self.files.revision, paths.split("\0")))

    def read(self, source: Source) -> bytes:
        if source.path is not None:
            self.files.revision(source.path)
        return source.read()

    def syntax(self, source: Source) -> syntax.Module:
        if source.syntax is None:
            from interp.syntax import parse

            self._announce(source)
            source.syntax = parse(self.read(source))
            self.stats["modules_parsed"] += 1
            self._check_stack(source, [problem.message for problem in source.syntax.problems])
        return source.syntax

    def interface(self, source: Source) -> Interface:
        if source.interface is None:
            source.interface = without_collector(self._current_interface, source)
        return source.interface

    def code(self, source: Source) -> Code:
        if source.code is None:
            source.code = without_collector(self._current_code, source)
        return source.code

    def is_in_doubt(self, source: Source) -> bool:
        """Whether its code belongs in the cache, and cannot be taken from there as it is."""
        if self.cache is None or source.code is not None or self.debug:
            return False
        receipt = source.store.get(source.key("receipt"), Receipt)
        return receipt is None or not self.holds(receipt.witness)

    def news(self) -> News:
        """What a copy of this workspace has to tell the original."""
        assert self.cache is not None
        return self.cache.unsaved(), {name: self.stats[name] for name in _WORK_DONE}

    def take(self, news: News) -> None:
        assert self.cache is not None
        for owner, entries in news[0].items():
            self.cache.store(owner).pending |= entries
        self.stats |= news[1]

    def _current_code(self, source: Source) -> Code:
        if self.is_debugged(source):
            return self._compile(source)[0]
        return self._stored_code(source) or self._new_code(source)

    def _current_interface(self, source: Source) -> Interface:
        revision, key = self.files.revision(source.path) if source.path else "", source.key("interface")
        stored = source.store.get(key, Interface, lambda damaged: self._new_interface(source, damaged.revision))
        if stored is None or (stored.revision != revision and stored.digest != digest(self.read(source))):
            return source.store.put(key, self._new_interface(source, revision))
        self.stats["interfaces_read"] += 1
        if stored.revision != revision:  # touched, but not changed
            return source.store.put(key, Interface(revision, *(getattr(stored, field) for field in stored.fields[1:])))
        return stored

    def _new_interface(self, source: Source, revision: str) -> Interface:
        from interp.ir.outline import outline
        from interp.modules.interfaces import EMPTY_OUTLINE, interface_of

        declared = EMPTY_OUTLINE if source.is_synthetic else outline(self.syntax(source))
        return interface_of(source, declared, revision, digest(self.read(source)))

    def _stored_code(self, source: Source) -> Code | None:
        store = source.store
        receipt = store.get(source.key("receipt"), Receipt)
        if receipt is None:
            return None
        code = store.get(source.key("code"), Code, lambda damaged: self._compile(source)[0])
        if code is None or code.fingerprint != receipt.fingerprint:
            return None
        if not self.holds(receipt.witness):
            from interp.modules.compilation import revalidate

            try:
                renewed = revalidate(self, source, receipt)
            except Corrupt as error:
                store.report_damage(source.key("receipt"), error)
                return None
            if renewed is None:
                self.trace(f"{source.name} is stale: its text has changed, or the meaning of a name in it")
                return None
            store.put(source.key("receipt"), renewed)
            self.stats["modules_revalidated"] += 1
        self.stats["modules_read"] += 1
        self.trace(f"read {source.name}")
        return code

    def _new_code(self, source: Source) -> Code:
        code, receipt = self._compile(source)
        source.store.put(source.key("receipt"), receipt)
        return source.store.put(source.key("code"), code)

    def _compile(self, source: Source) -> tuple[Code, Receipt]:
        from interp.modules.compilation import compile_module

        if self.interface(source).digest != digest(self.read(source)):  # edited since this run first looked
            source.interface = self._new_interface(source, "")
        compiled = compile_module(self, source)
        self._check_stack(source, [diagnostic.message for diagnostic in compiled[0].diagnostics])
        source.syntax = None
        self.stats["modules_compiled"] += 1
        self.trace(f"compiled {source.name}")
        return compiled

    def _check_stack(self, source: Source, messages: list[str]) -> None:
        """How much stack was left depends on the caller, so neither this error nor its consequences may be kept."""
        if messages and self.cache is not None:
            from interp.syntax.limits import TOO_DEEP

            if TOO_DEEP in messages:
                self.cache.objection = f"{source.name} is nested too deeply"

    def _loaded(self, key: str, value: object) -> None:
        if type(value) is tree.Lambda:
            self.stats["bodies_decoded"] += 1
            if self.trace is not _ignore:
                self.trace(f"decoded the body at line {value.span[0]} of {key.partition('/')[2]}")

    def _announce(self, source: Source) -> None:
        if self.announces_first_build and source.is_bundled and source.store.file is None:
            self.announces_first_build = False
            if sys.stderr is not None and sys.stderr.isatty():
                print(
                    "interp: compiling the library modules in use; later runs read them from a cache", file=sys.stderr
                )
