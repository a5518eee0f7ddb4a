"""Evaluating an expression against a table, one call of a `Column` method at a time."""

from __future__ import annotations

from typing import Any

from interp.builtins.printing.printer import pretty
from interp.builtins.table import guest
from interp.builtins.table.building import constant
from interp.builtins.table.columns import Column
from interp.builtins.table.formulas.syntax import BadSyntax, Call, Constant, Node, Token, parse
from interp.builtins.table.problems import Problem, Problems, operation
from interp.builtins.table.tables import Table
from interp.nodes.world import World
from interp.values.errors import DataflowError, Warned, gather_warnings, with_warnings
from interp.values.vectors import vector_of

_TAKE_A_VECTOR = ("is_in", "coalesce", "min", "max")


class _ExpressionError(Problem):
    def to_guest(self, world: World) -> Any:
        return guest.atom(world, f"Expression.Expression_Error.{self.path}", *self.fields)


def _valid_name(text: str) -> str:
    return text.replace("\0", "\\0")


class _Evaluation:
    def __init__(self, world: World, table: Table) -> None:
        self.world, self.table = world, table
        self.warnings: tuple[Any, ...] = ()

    def value(self, node: Node) -> Any:
        """A column, or one value that stands for every row."""
        if isinstance(node, Constant):
            return node.value
        if isinstance(node, Call):
            return self.call(node.name, [self.value(argument) for argument in node.arguments])
        if node.kind == "column":
            return self.table.at(node.text)
        if node.kind == "constructor":
            return self.world.autoscoped(node.text, ()).make(())
        if node.kind == "regex":
            return self.send(guest.library_type(self.world, "Base.Data.Text.Regex.Regex"), "compile", node.text)
        return self.time(node)

    def time(self, token: Token) -> Any:
        name = "Date" if ":" not in token.text else "Date_Time" if "-" in token.text[:5] else "Time_Of_Day"
        value = self.world.invoke(guest.library_type(self.world, f"Base.Data.Time.{name}.{name}"), "parse", token.text)
        if type(value) is DataflowError:
            raise BadSyntax(f"#{token.text}# is not a valid date or time", token.offset)
        return value

    def column(self, value: Any) -> Column:
        if isinstance(value, Column):
            return value
        return constant(Problems(self.world), _valid_name(pretty(self.world, value)), value, self.table.row_count)

    def call(self, name: str, arguments: list[Any]) -> Any:
        if name in _TAKE_A_VECTOR and arguments:
            arguments = [arguments[0], vector_of(arguments[1:])]
        if self.takes("Column.Column", name, len(arguments)):
            return self.send(self.column(arguments[0]), name, *arguments[1:])
        if self.takes("Internal.Functions.Functions", name, len(arguments), implied=2):
            functions = guest.library_type(self.world, "Internal.Functions.Functions")
            return self.send(functions, name, self.table.row_count, *arguments)
        raise _ExpressionError("Unsupported_Operation", name)

    def takes(self, path: str, name: str, count: int, implied: int = 0) -> bool:
        """Whether a type has the method. It is an error if that cannot take so many arguments."""
        owner = guest.library_type(self.world, path)
        for method in self.world.modules.module(owner.module.qualified_name).methods.get(name, ()):
            if (
                getattr(method.owner, "name", None) == owner.name
                and method.static == bool(implied)
                and not method.private
            ):
                parameters = method.code.load().parameters[implied:]
                least = sum(parameter.default is None for parameter in parameters)
                if not least <= count <= len(parameters):
                    expected = least if least == len(parameters) else f"{least} to {len(parameters)}"
                    raise _ExpressionError("Argument_Mismatch", f"{name} takes {expected} arguments, but got {count}.")
                return True
        return False

    def send(self, receiver: Any, method: str, *arguments: Any) -> Any:
        result = self.world.invoke(receiver, method, *arguments)
        if type(result) is Warned:
            self.warnings = gather_warnings(self.warnings or None, result)
        return guest.plain(result)


@operation
def evaluate(world: World, table: Table, source: str) -> object:
    """The column that an expression gives, named after it."""
    evaluation = _Evaluation(world, table)
    try:
        column = evaluation.column(evaluation.value(parse(source))).renamed(_valid_name(source))
    except BadSyntax as error:
        message, offset = error.args
        line, position = source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)
        raise _ExpressionError("Syntax_Error", message, line, position) from None
    return with_warnings(column, evaluation.warnings) if evaluation.warnings else column
