import pytest

from interp.syntax import parse, tree


def _spaced(nodes):
    return " ".join(map(_show, nodes))


def _parameter(node):
    text = "~" * node.suspended + node.name.text
    text += f":{_show(node.type)}" if node.type else ""
    return text + (f"={_show(node.default)}" if node.default else "")


def _definition(node):
    head = [".".join(name.text for name in [*node.owner, node.name]), *map(_show, node.parameters)]
    return " ".join(head + (["->", _show(node.result)] if node.result else [])) + f" = {_show(node.body)}"


_FORMS = {
    tree.Access: lambda n: f"{_show(n.receiver)}.{n.name.text}",
    tree.Annotated: lambda n: f"(@{n.name} {_show(n.operand)})",
    tree.Arrow: lambda n: f"({_show(n.left)} -> {_show(n.right)})",
    tree.Ascription: lambda n: f"({_show(n.value)} : {_show(n.type)})",
    tree.Autoscope: lambda n: f"..{n.name}",
    tree.Block: lambda n: "{" + "; ".join(map(_show, n.lines)) + "}",
    tree.Branch: lambda n: f"{_show(n.pattern)} => {_show(n.body)}",
    tree.Call: lambda n: f"({_spaced([n.function, *n.arguments])})",
    tree.Case: lambda n: f"(case {_show(n.scrutinee)} of {'; '.join(map(_show, n.branches))})",
    tree.Constructor: lambda n: _spaced([n.name, *n.parameters]),
    tree.Definition: _definition,
    tree.Ellipsis: lambda n: "...",
    tree.Foreign: lambda n: f"<{n.language} {n.code!r}>",
    tree.Group: lambda n: _show(n.inner),
    tree.If: lambda n: f"(if {_spaced([n.condition, *n.arms])})",
    tree.Invalid: lambda n: "<invalid>",
    tree.Lambda: lambda n: f"(\\{_spaced(n.parameters)} -> {_show(n.body)})",
    tree.Literal: lambda n: repr(n.value),
    tree.Name: lambda n: n.text,
    tree.Named: lambda n: f"{n.name.text}={_show(n.value)}",
    tree.Negation: lambda n: f"(neg {_show(n.operand)})",
    tree.Operation: lambda n: f"({_spaced(filter(None, [n.left, n.operator, n.right]))})",
    tree.Parameter: _parameter,
    tree.Suspended: lambda n: f"~{n.name.text}",
    tree.Symbol: lambda n: f".{n.name}",
    tree.Vector: lambda n: f"[{', '.join(map(_show, n.items))}]",
    tree.Wildcard: lambda n: "_",
}


def _show(node):
    return _FORMS[type(node)](node)


@pytest.fixture(scope="session")
def show():
    """A node as one line, with every grouping made explicit."""
    return _show


@pytest.fixture(scope="session")
def parsed():
    """Parses a module that must have no errors."""

    def parsed(source):
        module = parse(source)
        assert [problem for problem in module.problems if problem.is_error] == []
        return module

    return parsed


@pytest.fixture(scope="session")
def body(parsed):
    """The tree of an expression."""
    return lambda source: parsed(f"main = {source}").methods[0].body
