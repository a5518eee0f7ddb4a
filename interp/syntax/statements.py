"""Blocks of lines to modules, type bodies and function bodies.

A line that does not parse is reported and skipped, along with the block under it. If it was meant to
define a name, the name stays defined, so that one mistake gives one error.
"""

from __future__ import annotations

from interp.syntax import tree
from interp.syntax.expressions import ExpressionParser, is_variable
from interp.syntax.lalr import parse_line
from interp.syntax.layout import nest
from interp.syntax.limits import TOO_DEEP
from interp.syntax.marking import mark_statement
from interp.syntax.operators import name_of
from interp.syntax.problems import ParseError, Problem, Span, cover, unexpected
from interp.syntax.tokens import Item, Line, span_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_STRAY_SIGNATURE = "Unexpected type signature. It must come directly before the definition that it names."
_NOT_IN_TYPE = "Unexpected declaration in the body of a type."


class _PrivateModule(tree.Node):
    """The line `private`."""

    def __init__(self, span: Span) -> None:
        self.span = span


class ModuleParser:
    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        self._module = tree.Module()
        self._expressions = ExpressionParser(self._module.problems, self._body)

    def parse(self) -> tree.Module:
        module = self._module
        for index, node in enumerate(self._statements(nest(self._texts), self._expression_at_top)):
            if isinstance(node, tree.Definition):
                (module.conversions if node.owner and node.name.text == "from" else module.methods).append(node)
            elif isinstance(node, tree.TypeDefinition):
                module.types.append(node)
            elif isinstance(node, tree.Import):
                module.imports.append(node)
            elif isinstance(node, tree.Export):
                module.exports.append(node)
            elif isinstance(node, tree.PolyglotImport):
                module.polyglot_imports.append(node)
            elif isinstance(node, _PrivateModule):
                module.private = True
                if index:
                    self._report("`private` must come first in its module.", node.span)
        return module

    def _body(self, block: Item) -> tree.Expr:
        lines: list[tree.Expr | tree.Definition] = []
        for node in self._statements(block.value, self._expressions.expression, ends_in_value=True):
            if isinstance(node, tree.Expr) or (isinstance(node, tree.Definition) and self._is_local(node)):
                lines.append(node)
                continue
            if not isinstance(node, tree.Definition):
                self._report("Unexpected declaration. This belongs at the top level of a module.", node.span)
            lines.append(tree.Invalid(node.span))
        return tree.Block(lines or [tree.Invalid(block.span)], block.span)

    def _is_local(self, definition: tree.Definition) -> bool:
        """Whether a function body may hold the definition. If not, this says why."""
        name = definition.name
        if (
            definition.owner
            or definition.private
            or definition.annotations
            or isinstance(definition.body, tree.Foreign)
        ):
            self._report("Unexpected declaration. Methods are defined in a module or in a type.", name.span)
        elif not is_variable(name.text):
            self._report(f"`{name.text}` cannot name a variable. To take a value apart, use `case`.", name.span)
        else:
            return True
        return False

    def _report(self, message: str, span: Span) -> None:
        self._module.problems.append(Problem(message, span))

    # Lines

    def _statements(
        self, lines: list[Line], read_bare: Callable[[list[Item]], tree.Node], ends_in_value: bool = False
    ) -> list[tree.Node]:
        """The lines of a block, with doc comments, annotations and signatures moved into what they describe.

        `read_bare` reads a line that is only an expression.
        """
        nodes: list[tree.Node] = []
        preamble: list[tree.Signature | tree.Annotation] = []
        doc = ""
        for line in lines:
            node = self._statement(line, read_bare)
            doc = line.doc or doc
            if isinstance(node, tree.Signature) and ends_in_value and line is lines[-1]:
                node = _as_ascription(node)
            if isinstance(node, tree.Signature | tree.Annotation):
                preamble.append(node)
                continue
            if isinstance(node, tree.Declaration):
                node.doc = doc
            if not isinstance(node, tree.Invalid):
                self._attach(preamble, node)
            nodes.append(node)
            preamble, doc = [], ""
        self._attach(preamble, None)
        return nodes

    def _attach(self, preamble: list[tree.Signature | tree.Annotation], node: tree.Node | None) -> None:
        annotations = []
        for line in preamble:
            if isinstance(line, tree.Signature):
                if isinstance(node, tree.Definition) and node.signature is None and _describes(line, node):
                    node.signature = line
                else:
                    self._report(_STRAY_SIGNATURE, line.span)
                continue
            on_type = line.name == "Builtin_Type"
            if isinstance(node, tree.Declaration) and isinstance(node, tree.TypeDefinition) == on_type:
                annotations.append(line)
            else:
                target = "a type" if on_type else "a method or constructor"
                self._report(f"Unexpected annotation. It must come directly before {target}.", line.span)
        if isinstance(node, tree.Declaration):
            node.annotations = tuple(annotations)

    def _statement(self, line: Line, read_bare: Callable[[list[Item]], tree.Node]) -> tree.Node:
        try:
            mark_statement(line.tokens)
            phrase = parse_line("statement", line.tokens)
            private = phrase.kind == "private_member"
            if private:
                phrase = phrase.value[1]
            if phrase.kind == "bare_expression":
                node = read_bare(phrase.value[0])
            else:
                node = _STATEMENTS[phrase.kind](self, phrase)
            if private:
                if not isinstance(node, tree.Declaration):
                    raise unexpected(line.tokens[0].span, "Only a method or a constructor can be private.")
                node.private = True
            return node
        except ParseError as error:
            self._module.problems.append(error.problem)
        except RecursionError:  # the host's limit is lower than ours
            self._report(TOO_DEEP, line.tokens[0].span)
        return _salvage(line.tokens)

    def _expression_at_top(self, items: list[Item]) -> tree.Node:
        raise unexpected(span_of(_without_block(items)), "A module holds only imports, types and methods.")

    # Definitions

    def _definition(self, phrase: Item) -> tree.Node:
        head, _, body = phrase.value
        definition = self._head(head, phrase.span)
        try:
            definition.body = self._expressions.expression(body)
        except ParseError as error:
            self._module.problems.append(error.problem)
        return definition

    def _foreign_definition(self, phrase: Item) -> tree.Node:
        _, language, head, _, code = phrase.value
        if language.text not in ("python", "js", "r", "arrow"):
            raise ParseError(f"Language `{language.text}` is not a supported foreign language.", language.span)
        definition = self._head(head, phrase.span)
        definition.body = tree.Foreign(language.text, code.value, code.span)
        return definition

    def _head(self, items: list[Item], span: Span) -> tree.Definition:
        """A definition with no body yet, from `Owner.name parameters -> result`."""
        *owner, name = path = _path(items)
        rest = items[2 * len(path) - 1 :]
        if rest and rest[0].text == ":":
            raise unexpected(rest[0].span, "To check a value, write `name = value : Type`.")
        if rest and not rest[0].spaced and rest[0].text != "->" and rest[0].kind != "group":
            raise unexpected(rest[0].span, "A parameter needs a space before it.")
        result = None
        for index, item in enumerate(rest[:-1]):
            if item.text == "->" and (item.spaced or rest[index + 1].spaced):
                rest, result = rest[:index], self._expressions.expression(rest[index + 1 :])
                break
        return tree.Definition(owner, name, self._expressions.parameters(rest), result, tree.Invalid(span), span)

    def _signature(self, phrase: Item) -> tree.Node:
        head, _, items = phrase.value
        first_line, first_column, last_line, last_column = span_of(items)
        texts = self._texts[first_line - 1 : last_line]
        texts[-1] = texts[-1][:last_column]
        text = "\n".join(texts)[first_column - 1 :]
        return tree.Signature(_path(head), self._expressions.expression(items), text, phrase.span)

    def _annotation(self, phrase: Item) -> tree.Node:
        name = phrase.value[0].text[1:]
        value = self._expressions.expression(phrase.value[1]) if len(phrase.value) > 1 else None
        if (value is None) != (name == "Builtin_Type"):
            raise unexpected(phrase.span, f"`@{name}` " + ("needs a value." if value is None else "takes no value."))
        return tree.Annotation(name, value, phrase.span)

    # Types

    def _type_definition(self, phrase: Item) -> tree.Node:
        _, name, items, block = phrase.value
        parameters = [parameter.name for parameter in self._expressions.parameters(items or [])]
        definition = tree.TypeDefinition(name_of(name), parameters, [], [], phrase.span)
        for node in self._statements(block.value if block else [], self._constructor):
            if isinstance(node, tree.Constructor):
                definition.constructors.append(node)
            elif isinstance(node, tree.Definition) and not node.owner:
                definition.methods.append(node)
            elif not isinstance(node, tree.Invalid):
                self._report(_NOT_IN_TYPE, node.span)
        return definition

    def _constructor(self, items: list[Item]) -> tree.Node:
        name, *inline = _without_block(items)
        if name.kind != "NAME" or not name.text[0].isupper() or (inline and not inline[0].spaced):
            raise ParseError(_NOT_IN_TYPE, span_of([name, *inline]))
        fields = self._expressions.parameters(inline)
        for line in items[-1].value if items[-1].kind == "BLOCK" else ():
            fields.append(self._expressions.parameter(self._expressions.line_items(line)))
        return tree.Constructor(name_of(name), fields, span_of(items))

    # Imports and exports

    def _import_path(self, phrase: Item) -> tree.Node:
        _, path, rename = phrase.value
        return tree.Import(_names(path), rename and name_of(rename), [], False, phrase.span)

    def _import_names(self, phrase: Item) -> tree.Node:
        _, path, _, names = phrase.value
        return tree.Import(_names(path), None, _names(names), False, phrase.span)

    def _import_all(self, phrase: Item) -> tree.Node:
        _, path, _, _, hiding = phrase.value
        return tree.Import(_names(path), None, _names(hiding or []), True, phrase.span)

    def _export_path(self, phrase: Item) -> tree.Node:
        _, path, rename = phrase.value
        return tree.Export(_names(path), rename and name_of(rename), [], phrase.span)

    def _export_names(self, phrase: Item) -> tree.Node:
        _, path, _, names = phrase.value
        return tree.Export(_names(path), None, _names(names), phrase.span)

    def _polyglot_import(self, phrase: Item) -> tree.Node:
        _, language, _, path, rename = phrase.value
        if language.text != "java":
            raise ParseError(f"Cannot import from `{language.text}`: only `java` classes can be named.", language.span)
        return tree.PolyglotImport(_names(path), rename and name_of(rename), phrase.span)

    def _private_module(self, phrase: Item) -> tree.Node:
        return _PrivateModule(phrase.span)


_STATEMENTS: dict[str, Callable[[ModuleParser, Item], tree.Node]] = {
    "definition": ModuleParser._definition,
    "foreign_definition": ModuleParser._foreign_definition,
    "signature": ModuleParser._signature,
    "annotation": ModuleParser._annotation,
    "type_definition": ModuleParser._type_definition,
    "import_path": ModuleParser._import_path,
    "import_names": ModuleParser._import_names,
    "import_all": ModuleParser._import_all,
    "export_path": ModuleParser._export_path,
    "export_names": ModuleParser._export_names,
    "polyglot_import": ModuleParser._polyglot_import,
    "private_module": ModuleParser._private_module,
}


def _names(tokens: list[Item]) -> list[tree.Name]:
    return [name_of(token) for token in tokens]


def _path(items: list[Item]) -> list[tree.Name]:
    """The `Owner.name` or operator that a definition or signature starts with."""
    path = [items[0]]
    if items[0].kind != "NAME" and (items[0].kind != "OPERATOR" or items[0].text[0] in ".:" or items[0].text == "->"):
        raise unexpected(items[0].span, "Expected a name to define.")
    for index in range(1, len(items), 2):
        if items[index].text != "." or items[index].spaced:
            break
        if index + 1 == len(items) or items[index + 1].kind != "NAME" or items[index + 1].spaced:
            raise unexpected(items[index].span, "A name must follow the dot.")
        path.append(items[index + 1])
    return _names(path)


def _without_block(items: list[Item]) -> list[Item]:
    return items[:-1] if len(items) > 1 and items[-1].kind == "BLOCK" else items


def _describes(signature: tree.Signature, definition: tree.Definition) -> bool:
    """The signature of an extension method may leave out the owner."""
    *owner, name = [name.text for name in signature.path]
    return name == definition.name.text and owner in ([], [name.text for name in definition.owner])


def _as_ascription(signature: tree.Signature) -> tree.Expr:
    value: tree.Expr = signature.path[0]
    for name in signature.path[1:]:
        value = tree.Access(value, name, cover(value.span, name.span))
    return tree.Ascription(value, signature.type, signature.span)


def _salvage(tokens: list[Item]) -> tree.Node:
    """What is left of a line with an error."""
    invalid = tree.Invalid(span_of(tokens))
    name, *rest = tokens[1:] if tokens[0].text == "private" and len(tokens) > 1 else tokens
    if name.kind == "NAME" and is_variable(name.text) and rest and rest[0].text != ".":
        is_unclosed = sum(map(_nesting, rest)) > 0
        depth = 0  # an `=` in brackets names an argument or gives a default
        for token in rest:
            depth += _nesting(token)
            if token.kind == "DEFINE" or (token.text == "=" and token.spaced and (depth <= 0 or is_unclosed)):
                return tree.Definition([], name_of(name), [], None, invalid, invalid.span)
    return invalid


def _nesting(token: Item) -> int:
    return (token.text in ("(", "[")) - (token.text in (")", "]"))
