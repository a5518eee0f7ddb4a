"""The records that a cache file holds. Each says, by its `revision` or `witness`, when it may be trusted."""

from __future__ import annotations

from interp.ir.record import Lazy, LazyMap, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.ir import tree
    from interp.ir.diagnostics import Diagnostic
    from interp.ir.outline import Export, Import, PolyglotImport, TypeOutline
    from interp.modules.shapes import Struct


class Directory(Record):
    """The root of a cache file."""

    owner: str  # the path of the project or script
    segments: LazyMap[tuple[int, int]]  # by key, where each starts and ends


class Manifest(Record):
    """What is used of `package.yaml`."""

    revision: str
    name: str  # `namespace.Name`
    prefer_local_libraries: bool


class Header(Record):
    """The lines of a module that bind or pass on names from elsewhere."""

    imports: tuple[Import, ...]
    exports: tuple[Export, ...]
    polyglot_imports: tuple[PolyglotImport, ...]


class Interface(Record):
    """What other modules can know of a module. It follows from the module's own text alone."""

    revision: str
    digest: str  # of the text
    private: bool
    has_exports: bool
    shape: Struct
    header: Lazy[Header]
    types: LazyMap[TypeOutline]
    extensions: LazyMap[bool]  # the names of its methods on types from elsewhere
    conversions: LazyMap[bool]  # the paths, as written, of the types from elsewhere that it converts to


class Witness(Record):
    """All that a result was computed from. While none of it has changed, the result stands."""

    libraries: tuple[tuple[str, str | None], ...]  # each name that was looked for, and the folder found
    paths: str  # files and folders, separated by NUL
    revisions: str


class Question(Record):
    """A call that lowering made on its scope."""

    method: str
    arguments: tuple[str | tuple[str, ...], ...]


class Receipt(Record):
    """Vouches for the `Code` with the same fingerprint.

    If the witness fails, the questions are put again. The same answers mean the same code, so an edit
    elsewhere recompiles a module only if it changes what one of that module's names means.
    """

    witness: Witness
    fingerprint: str  # of the module's text and of every answer
    questions: Lazy[tuple[Question, ...]]


class Code(Record):
    fingerprint: str
    module: tree.Module
    diagnostics: tuple[Diagnostic, ...]
    uses: Lazy[tuple[str, ...]]  # the modules that it imports, exports from or mentions
    visible: tuple[tuple[str, str | None], ...]  # modules whose extensions it sees: all, or those of one name


class Index(Record):
    """Modules, by the name of an extension method or of a conversion's target."""

    witness: Witness
    modules: LazyMap[tuple[str, ...]]
