"""Global names and qualified paths, resolved through a `Scope`; and the diagnostics of one module."""

from __future__ import annotations

from interp.ir import tree
from interp.ir.diagnostics import ERROR, WARNING, Diagnostic
from interp.syntax import tree as syntax
from interp.syntax.problems import cover

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from interp.ir.outline import ConstructorOutline
    from interp.ir.scope import Entity, Scope

_MOST_SUGGESTIONS = 20  # in one module, since each is a search of every name
_LONGEST_MISSPELLING = 100
_HINTS = {
    "then": "It is a keyword only after an `if` on the same line.",
    "else": "It is a keyword only after an `if` and a `then` on the same line.",
    "project": "It names the current project, and only inside one.",
}
_PRELUDE_HINT = "Is `from Standard.Base import all` missing?"
_BEST_KNOWN = frozenset("Any Boolean Error False Float IO Integer List Nothing Number Panic Text True Vector".split())


class Report:
    """Collects diagnostics."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []

    def error(self, message: str, span: tree.Span) -> None:
        self.diagnostics.append(Diagnostic(ERROR, message, span))

    def warning(self, message: str, span: tree.Span) -> None:
        self.diagnostics.append(Diagnostic(WARNING, message, span))


class Names:
    """Where a method gives None for a name, it has reported why."""

    def __init__(self, scope: Scope, report: Report) -> None:
        self.scope = scope
        self.own_type: tree.Global | None = None  # what `Self` means
        self._report = report
        self._candidates: dict[str, Sequence[Entity]] = {}
        self._constructors: dict[tuple[str, str], dict[str, ConstructorOutline]] = {}
        self._suggestions = 0

    def resolve_prefix(self, path: list[syntax.Name], variables: Iterable[str] = ()) -> tuple[Entity | None, int]:
        """What the start of a path names, and how many of its names that takes. The rest are method calls.

        `variables` are further spellings to suggest.
        """
        entity, taken = self._root(path, variables)
        while taken < len(path):
            member = self._member(entity, path[taken].text)
            if member is None:
                break
            entity, taken = member, taken + 1
        return entity, taken

    def resolve(self, path: list[syntax.Name]) -> Entity | None:
        """What a whole path names, where it cannot be a call: in a type, a pattern or a definition's head."""
        entity, taken = self.resolve_prefix(path)
        if entity is None or taken == len(path):
            return entity
        if isinstance(entity, tree.HostRef):
            return tree.HostRef(f"{entity.name}.{spelling(path[taken:])}")
        members = self._constructors_of(entity.module, entity.name) if isinstance(entity, tree.TypeRef) else ()
        message = f"The name `{path[taken].text}` could not be found in `{spelling(path[:taken])}`."
        self._report.error(_with_hint(message, self._suggest(path[taken].text, lambda: members)), path[taken].span)
        return None

    def constructor(self, reference: tree.ConstructorRef) -> ConstructorOutline:
        return self._constructors_of(reference.module, reference.type)[reference.name]

    def _root(self, path: list[syntax.Name], variables: Iterable[str]) -> tuple[Entity | None, int]:
        name = path[0]
        if name.text == "Self":
            if self.own_type is None:
                self._report.error("The Self type is not applicable outside of a type definition.", name.span)
            return self.own_type, 1
        candidates = self._lookup(name.text)
        if len(candidates) == 1:
            return candidates[0], 1
        if candidates:
            listed = "".join(f"\n    {_describe(candidate)}" for candidate in candidates)
            self._report.error(f"The name {name.text} is ambiguous. Possible candidates are:{listed}", name.span)
            return None, 1
        qualified = self.scope.qualified([part.text for part in path])
        if qualified is not None:
            return qualified
        message = f"The name `{name.text}` could not be found."
        self._report.error(_with_hint(message, self._hint(name.text, variables)), name.span)
        return None, 1

    def _lookup(self, name: str) -> Sequence[Entity]:
        if name not in self._candidates:
            self._candidates[name] = self.scope.lookup(name)
        return self._candidates[name]

    def _member(self, entity: Entity | None, name: str) -> Entity | None:
        if isinstance(entity, tree.ModuleRef):
            return self.scope.member(entity.module, name)
        if isinstance(entity, tree.TypeRef) and name[0].isupper():
            if name in self._constructors_of(entity.module, entity.name):
                return tree.ConstructorRef(entity.module, entity.name, name)
        return None

    def _constructors_of(self, module: str, type_name: str) -> dict[str, ConstructorOutline]:
        key = module, type_name
        if key not in self._constructors:
            self._constructors[key] = {each.name: each for each in self.scope.type_outline(*key).constructors}
        return self._constructors[key]

    def _hint(self, name: str, variables: Iterable[str]) -> str:
        if name in _HINTS:
            return _HINTS[name]
        if name in _BEST_KNOWN:
            return _PRELUDE_HINT
        own = self.own_type
        if isinstance(own, tree.TypeRef) and name in self._constructors_of(own.module, own.name):
            return f"Did you mean `{own.name}.{name}`?"
        if name[0].isupper() and (line := self.scope.import_of(name)):
            return f"Is `{line}` missing?"
        suggestion = self._suggest(name, lambda: {*variables, *self.scope.names()})
        if (absent := self.scope.absent_libraries()) and (name[0].isupper() or not suggestion):
            return f"{suggestion} It may be from a library that interp does not have: {', '.join(absent)}.".lstrip()
        return suggestion

    def _suggest(self, name: str, known: Callable[[], Iterable[str]]) -> str:
        if self._suggestions >= _MOST_SUGGESTIONS or len(name) > _LONGEST_MISSPELLING:
            return ""
        from difflib import get_close_matches

        self._suggestions += 1
        matches = get_close_matches(name, set(known()) - {name}, n=1, cutoff=0.7)
        return f"Did you mean `{matches[0]}`?" if matches else ""


def path_of(expression: syntax.Expr) -> list[syntax.Name] | None:
    """The names in `A.B.C`, or None for any other expression."""
    names = []
    while isinstance(expression, syntax.Access):
        names.append(expression.name)
        expression = expression.receiver
    return [expression, *reversed(names)] if isinstance(expression, syntax.Name) else None


def ungrouped(expression: syntax.Expr) -> syntax.Expr:
    while isinstance(expression, syntax.Group):
        expression = expression.inner
    return expression


def spelling(path: list[syntax.Name]) -> str:
    return ".".join([name.text for name in path])


def path_span(path: list[syntax.Name]) -> tree.Span:
    return cover(path[0].span, path[-1].span)


def kind_of(entity: Entity) -> str:
    return _KINDS[type(entity)]


def parts_of(entity: Entity) -> tuple[str, ...]:
    """The pieces of an entity's qualified name."""
    return entity if isinstance(entity, tuple) else tuple([getattr(entity, field) for field in entity.fields])


_KINDS = {
    tree.ModuleRef: "module",
    tree.TypeRef: "type",
    tree.ConstructorRef: "constructor",
    tree.HostRef: "host class",
    tuple: "method",
}


def _describe(entity: Entity) -> str:
    return f"the {kind_of(entity)} {'.'.join(parts_of(entity))}"


def _with_hint(message: str, hint: str) -> str:
    return f"{message} {hint}" if hint else message
