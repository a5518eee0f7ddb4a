"""Compiles Python's own operations, with no language's checks around them.

A number is a constant, and "a" and "b" are the arguments. `(function, x, ...)` applies a Python function, and
`("if", condition, x, y)` chooses.
"""

from examples.tally.nodes import Constant, If, Variable
from interp.framework import Node, RootNode
from interp.jit import create_engine


class Apply(Node):
    def __init__(self, function, operands):
        self.function = function
        self.operands = operands

    def execute(self, frame):
        values = ()
        for operand in self.operands:
            values += (operand.execute(frame),)
        return self.function(*values)


def build(form):
    match form:
        case str():
            return Variable("ab".index(form))
        case ("if", *parts):
            return If(*map(build, parts))
        case (function, *operands):
            return Apply(function, tuple(map(build, operands)))
    return Constant(form)


class Formula(RootNode):
    def __init__(self, form, **options):
        super().__init__(create_engine(verify=True, **options), "formula", None)
        self.tree = build(form)
        self.units = []
        self.engine.listeners.append(lambda kind, event: kind == "compilation" and self.units.append(event))

    def execute(self, arguments):
        return self.tree.execute(arguments)

    def __call__(self, *arguments):
        return self.target.call(arguments)
