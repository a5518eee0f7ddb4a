"""A second language, written on the framework alone. Programs are nested tuples.

A number is a constant and a string a variable. `(function, a, ...)` applies a Python function, and the other forms
are `("if", c, a, b)`, `("pair", a, b)`, `("left", p)`, `("right", p)`, `("call", name, a, ...)` and
`("while", condition, next values, result)`, whose next values replace the function's variables in each turn.
"""

from __future__ import annotations

from interp.framework.calls import DirectCall, RootNode
from interp.framework.directives import inline
from interp.framework.engine import Engine
from interp.framework.loops import Loop
from interp.framework.nodes import ConditionProfile, InlineCache, Node, Uninitialized
from interp.framework.options import Options
from interp.framework.records import Record, record
from interp.jit import load_tiers


@record
class Pair(Record):
    left: object
    right: object


@inline
def evaluate_all(nodes, frame):
    values = ()
    for node in nodes:
        values += (node.execute(frame),)
    return values


class Constant(Node):
    def __init__(self, value):
        self.value = value

    def execute(self, frame):
        return self.value


class Variable(Constant):
    def execute(self, frame):
        return frame[self.value]


class Apply(Node):
    def __init__(self, function, operands):
        self.function = function
        self.operands = operands

    def execute(self, frame):
        return self.function(*evaluate_all(self.operands, frame))


class Field(Node):
    def __init__(self, index, pair):
        self.index = index
        self.pair = pair
        self.readers = InlineCache(lambda cls: cls.fields)

    def execute(self, frame):
        pair = self.pair.execute(frame)
        return self.readers[type(pair)](pair)[self.index]


class If(Node):
    def __init__(self, condition, yes, no):
        self.condition = condition
        self.profile = ConditionProfile()
        self.yes = Uninitialized(self, "yes", yes)
        self.no = Uninitialized(self, "no", no)

    def execute(self, frame):
        if self.profile.test(self.condition.execute(frame)):
            return self.yes.execute(frame)
        return self.no.execute(frame)


class Call(Node):
    def __init__(self, site, operands):
        self.site = site
        self.operands = operands

    def execute(self, frame):
        return self.site.call(evaluate_all(self.operands, frame))


class While(Loop):
    def __init__(self, root, condition, updates, result):
        super().__init__(root, None)
        self.condition = condition
        self.updates = updates
        self.result = result

    def step(self, state):
        if self.condition.execute(state):
            return True, evaluate_all(self.updates, state)
        return False, state

    def execute(self, frame):
        return self.result.execute(self.run(frame))


class Function(RootNode):
    def __init__(self, language, name, variables, body):
        super().__init__(language.engine, name, None)
        self.language = language
        self.variables = variables.split()
        self.body = Uninitialized(self, "body", lambda: build(self, body))

    def execute(self, arguments):
        return self.body.execute(arguments)

    def __call__(self, *arguments):
        return self.target.call(arguments)


def build(root, form):
    def each(forms):
        return tuple(build(root, form) for form in forms)

    root.size += 1
    match form:
        case str():
            return Variable(root.variables.index(form))
        case ("if", condition, yes, no):
            return If(build(root, condition), lambda: build(root, yes), lambda: build(root, no))
        case ("pair", *operands):
            return Apply(Pair, each(operands))
        case ("left" | "right" as side, pair):
            return Field(int(side == "right"), build(root, pair))
        case ("call", name, *operands):
            return Call(DirectCall(root, None, root.language.functions[name].target), each(operands))
        case ("while", condition, updates, result):
            return While(root, build(root, condition), each(updates), build(root, result))
        case (function, *operands):
            return Apply(function, each(operands))
    return Constant(form)


class Language:
    def __init__(self, **options):
        self.engine = Engine(Options(verify=True, **options), load_tiers)
        self.functions = {}
        self.units = []
        self.engine.listeners.append(lambda kind, event: kind == "compilation" and self.units.append(event))

    def define(self, name, variables, body):
        self.functions[name] = Function(self, name, variables, body)
        return self.functions[name]
