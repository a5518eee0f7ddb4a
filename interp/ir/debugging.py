"""Passes the local variables to `Debug.eval`, `Debug.breakpoint` and `--debug`. Other code keeps no names.

A scope is the value of `..Scope x=x ~y=y`, which holds a thunk under each name. The name of a lazy variable has a `~`.
"""

from __future__ import annotations

from interp.ir import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.ir.variables import Variables

_DEBUG = "Standard.Base.Runtime.Debug"


def scope_argument(receiver: tree.Expr, method: str, variables: Variables, span: tree.Span) -> list[tree.Argument]:
    """What a call takes before the arguments that are written, which for most is nothing."""
    if not (isinstance(receiver, tree.ModuleRef) and receiver.module == _DEBUG and method in ("eval", "breakpoint")):
        return []
    for variable in variables.with_values():
        variable.used |= method == "eval"
    return [tree.Argument("scope", _scope(variables, span))]


def inspectable(body: tree.Expr, variables: Variables, span: tree.Span) -> tree.Expr:
    """Making a function cannot panic, and one that is a whole body must still merge with its parent."""
    return body if isinstance(body, tree.Lambda) else tree.Inspectable(body, _scope(variables, span), span)


def _scope(variables: Variables, span: tree.Span) -> tree.Expr:
    arguments = []
    for variable in variables.with_values():
        read = tree.Local(variable.number)
        if variable.is_lazy:
            arguments.append(tree.Argument(f"~{variable.name}", read))
        else:  # held back, in case it is a function that could run on its defaults
            arguments.append(tree.Argument(variable.name, tree.Apply(read, (), True, False, span)))
    return tree.Apply(tree.Autoscope("Scope"), tuple(arguments), False, False, span)
