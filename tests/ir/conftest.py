import sys

import pytest

from interp.ir import tree
from interp.ir.lowering import lower
from interp.ir.outline import outline
from interp.syntax import parse

# Every name in these modules is visible in `Main`. Only `ns.Lib.Other` is in another project.
LIBRARY = {
    "Standard.Base.Any": "type Any",
    "ns.Lib.Core": """
type Integer
type Text
type List
    Nil
    Cons head tail
f = 1
g = 1
twice = 1
""",
    "ns.Lib.Other": "type Secret\n    private Hidden x\ntwice = 2",
}


class SmallScope:
    def __init__(self, own):
        self.outlines = {"Main": own, **{name: outline(parse(source)) for name, source in LIBRARY.items()}}

    def lookup(self, name):
        own = self.member("Main", name)
        hosts = [tree.HostRef(each.host_class) for each in self.outlines["Main"].polyglot_imports if each.name == name]
        modules = [tree.ModuleRef(module) for module in self.outlines if module.rpartition(".")[2] == name != "Any"]
        return [own] if own else hosts or modules or list(filter(None, (self.member(each, name) for each in LIBRARY)))

    def qualified(self, path):
        module = ".".join(path[:3])
        return (tree.ModuleRef(module), 3) if module in LIBRARY else None

    def member(self, module, name):
        if any(each.name == name for each in self.outlines[module].types):
            return tree.TypeRef(module, name)
        return (module, name) if any(each.name == name for each in self.outlines[module].methods) else None

    def type_outline(self, module, name):
        return next(each for each in self.outlines[module].types if each.name == name)

    def same_project(self, module):
        return module != "ns.Lib.Other"

    def import_of(self, name):
        return None

    def absent_libraries(self):
        return []

    def names(self):
        return [each.name for module in self.outlines.values() for each in module.types + module.methods]


def _call(node, head):
    arguments = [f"{each.name}={_show(each.value)}" if each.name else _show(each.value) for each in node.arguments]
    return "tail " * node.tail + f"{head}({', '.join(arguments + ['...'] * node.hold_defaults)})"


def _parameter(node):
    text = "~" * node.suspended + f"{node.name}${node.variable}"
    return text + (f":{_show(node.check)}" if node.check else "") + (f"={_show(node.default)}" if node.default else "")


def _joined(separator, nodes):
    return separator.join(map(_show, nodes))


def _variable(number):
    return "_" if number is None else f"${number}"


_FORMS = {
    tree.AllOf: lambda n: f"({_joined('&', n.members)})",
    tree.AnyOf: lambda n: f"({_joined('|', n.members)})",
    tree.AnyPattern: lambda n: _variable(n.variable),
    tree.Apply: lambda n: _call(n, _show(n.function)),
    tree.Ascribe: lambda n: f"({_show(n.value)} {f'-{n.result_of}->' if n.result_of else ':'} {_show(n.check)})",
    tree.Autoscope: lambda n: f"..{n.name}",
    tree.Bind: lambda n: f"{'rec ' * n.recursive}{'~' * n.suspended}{n.name}${n.variable} = {_show(n.value)}",
    tree.Block: lambda n: "{" + _joined("; ", n.lines) + "}",
    tree.Branch: lambda n: f"{_show(n.pattern)} => {_show(n.body)}",
    tree.BuiltinBody: lambda n: f"<builtin {n.key}>",
    tree.Case: lambda n: f"(case {_show(n.scrutinee)} of {_joined('; ', n.branches)})",
    tree.ConstructorPattern: lambda n: f"{_show(n.constructor)}({_joined(', ', n.parts)})",
    tree.ConstructorRef: lambda n: f"{n.type}::{n.name}",
    tree.ForeignBody: lambda n: f"<{n.language} {n.code}>",
    tree.HostRef: lambda n: f"<{n.name}>",
    tree.IdentityPattern: lambda n: f"is {_show(n.target)}",
    tree.Invoke: lambda n: _call(n, f"{_show(n.receiver)}.{n.name}"),
    tree.IsType: lambda n: _show(n.type),
    tree.Lambda: lambda n: f"({n.name or ''}\\{_joined(' ', n.parameters)} -> {_show(n.body)})",
    tree.Literal: lambda n: repr(n.value),
    tree.LiteralPattern: lambda n: repr(n.value),
    tree.Local: lambda n: _variable(n.variable),
    tree.ModuleRef: lambda n: "@" + n.module.rpartition(".")[2],
    tree.Parameter: _parameter,
    tree.Symbol: lambda n: f".{n.name}",
    tree.TypePattern: lambda n: f"{_variable(n.variable)}:{_show(n.type)}",
    tree.TypeRef: lambda n: n.name,
    tree.VectorLiteral: lambda n: f"[{_joined(', ', n.items)}]",
}


def _show(node):
    return _FORMS[type(node)](node)


@pytest.fixture(scope="session")
def show():
    """IR as one line. `$1` is a variable, `@M` a module and `T::C` a constructor."""
    return _show


@pytest.fixture(scope="session")
def compiled():
    """The IR and the diagnostics of the module `Main`."""

    def compiled(source):
        syntax_tree = parse(source)
        return lower(syntax_tree, "Main", SmallScope(outline(syntax_tree)))

    return compiled


@pytest.fixture(scope="session")
def lowered(compiled):
    """The IR of a module that must have no errors."""

    def lowered(source):
        module, diagnostics = compiled(source)
        assert [each for each in diagnostics if each.severity == "error"] == []
        return module

    return lowered


@pytest.fixture
def recursion_limit():
    """Sets Python's recursion limit for one test."""
    before = sys.getrecursionlimit()
    yield sys.setrecursionlimit
    sys.setrecursionlimit(before)
