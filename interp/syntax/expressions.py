"""Flat lists of items to expression trees.

This decides what each item is: an operand or an argument, an infix or prefix operator or a section, a
block of statements, arguments or operator lines. The `Yard` decides how they group.
"""

from __future__ import annotations

from interp.syntax import tree
from interp.syntax.lalr import parse_line
from interp.syntax.limits import MAX_ITEMS, MAX_NESTING, TOO_DEEP
from interp.syntax.marking import SYNTACTIC_OPERATORS, mark_branch, mark_expression
from interp.syntax.operators import Yard, apply, name_of
from interp.syntax.precedence import ANNOTATION, APPLICATION, NEGATION
from interp.syntax.problems import ParseError, Problem, cover, unexpected
from interp.syntax.tokens import Item, Line, span_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_DROPPED = "This value is not passed: the block is one argument, whose value is that of its last line."


class ExpressionParser:
    def __init__(self, problems: list[Problem], parse_body: Callable[[Item], tree.Expr]) -> None:
        self._problems = problems
        self._parse_body = parse_body
        self._nesting = 0
        self._items = 0  # in the expressions being resolved

    def expression(self, items: list[Item], left: tree.Expr | None = None, joins_minus: bool = True) -> tree.Expr:
        """The tree of `items`, which continue `left` if it is given.

        `joins_minus` tells whether a leading `-` becomes part of a number that it touches.
        """
        self._nesting += 1
        self._items += len(items)
        try:
            if self._nesting > MAX_NESTING:
                raise ParseError(TOO_DEEP, items[0].span)
            self._check_length(items[0])
            yard = Yard(left, self._problems)
            index = 0
            while index < len(items):
                if items[index].kind == "OPERATOR":
                    index = self._operator(yard, items, index, joins_minus)
                else:
                    index = self._operand(yard, items, index)
            if yard.operand is None:
                raise unexpected(items[-1].span, f"`{items[-1].text}` needs something after it.")
            return yard.finish()
        finally:
            self._nesting -= 1
            self._items -= len(items)

    def _check_length(self, item: Item) -> None:
        if self._items > MAX_ITEMS:
            raise ParseError(f"The expression has more than {MAX_ITEMS:,} operands and operators.", item.span)

    # Each of the next four reads from `items[index]` on, and returns the index of the first item left.

    def _operand(self, yard: Yard, items: list[Item], index: int) -> int:
        item = items[index]
        if yard.operand is not None:
            if item.kind == "BLOCK":
                yard.operand = self._continuation(yard.take(APPLICATION, item), item)
                return index + 1
            if not item.spaced:
                raise unexpected(item.span, "An argument needs a space before it.")
            yard.application(item)
            if item.kind == "NAME" and _is_touching(items, index + 1, "="):
                return self._named_argument(yard, items, index)
        if item.kind == "ANNOTATION":
            yard.prefix(ANNOTATION, item, touches_right=False)
        elif item.kind == "group":
            yard.operand = self._group(item, joins_minus=index == 0)
        else:
            yard.operand = _OPERANDS[item.kind](self, item)
        return index + 1

    def _named_argument(self, yard: Yard, items: list[Item], index: int) -> int:
        """The value ends at the next space, unless that follows the `=` or the `->` of a lambda."""
        end = index + 2
        while end < len(items) and not items[end].spaced:
            end += 1
        if items[end - 1].text in ("=", "->"):
            end = len(items)
        yard.operand = self._named(items[index:end])
        return end

    def _operator(self, yard: Yard, items: list[Item], index: int, joins_minus: bool) -> int:
        token = items[index]
        text = token.text
        following = items[index + 1] if index + 1 < len(items) else None
        touches_right = following is not None and not following.spaced
        if text == "=" or text.startswith(".."):
            raise unexpected(token.span)
        if text in SYNTACTIC_OPERATORS:
            if yard.operand is None:
                raise unexpected(token.span, f"`{text}` needs something before it.")
            yard.infix(token, touches_right)
            return index + 1
        if yard.operand is not None and token.spaced and touches_right:
            yard.application(token)
        if text == ".":
            return self._dot(yard, items, index)

        if yard.operand is not None:
            if following is None or not (token.spaced or touches_right or following.kind == "BLOCK"):
                yard.left_section(token)
            else:
                yard.infix(token, touches_right)
        elif following is None or not touches_right:
            if not yard.at_start():
                raise unexpected(token.span, "Two operators follow each other.")
            if following is None:
                yard.operand = tree.Operation(name_of(token), None, None, token.span)
            else:
                yard.right_section(token, touches_right)
        elif text == "-" and following.kind == "NUMBER" and (token.spaced or (index == 0 and joins_minus)):
            yard.operand = tree.Literal(-following.value, cover(token.span, following.span))
            return index + 2
        elif text == "-":
            yard.prefix(NEGATION, token, touches_right)
        elif text == "~" and following.kind == "NAME":
            yard.operand = tree.Suspended(name_of(following), cover(token.span, following.span))
            return index + 2
        else:
            yard.right_section(token, touches_right)
        return index + 1

    def _dot(self, yard: Yard, items: list[Item], index: int) -> int:
        dot = items[index]
        name = items[index + 1] if index + 1 < len(items) else dot
        if name.kind != "NAME" or (name.spaced and not dot.spaced and yard.operand is not None):
            raise unexpected(dot.span, "A name must follow the dot.")
        if yard.operand is None:
            yard.operand = tree.Symbol(name.text, cover(dot.span, name.span))
        else:
            receiver = yard.take(APPLICATION, dot) if dot.spaced else yard.operand
            yard.operand = tree.Access(receiver, name_of(name), cover(receiver.span, name.span))
        return index + 2

    # Blocks

    def _continuation(self, left: tree.Expr, block: Item) -> tree.Expr:
        """A block after an operand: operator lines, or else arguments."""
        lines: list[Line] = block.value
        added = sum([len(line.tokens) for line in lines])  # each line may add to the depth of the tree
        self._items += added
        try:
            self._check_length(lines[0].tokens[0])
            if not _is_operator_line(lines[0]):
                return self._arguments(left, lines)
            for line in lines:
                left = self._operator_line(left, line)
            return left
        finally:
            self._items -= added

    def _operator_line(self, left: tree.Expr, line: Line) -> tree.Expr:
        if not _is_operator_line(line):
            raise unexpected(line.tokens[0].span, "Each line of this block must start with an operator and a space.")
        operator, *rest = items = self.line_items(line)
        if operator.text == ".":
            return self.expression(items, left)
        right = self.expression(rest)
        return tree.Operation(name_of(operator), left, right, cover(left.span, right.span))

    def _arguments(self, function: tree.Expr, lines: list[Line]) -> tree.Expr:
        """A line that is a name or a named argument is passed by itself. The others make one last argument."""
        rest = []
        for line in lines:
            items = self.line_items(line)
            if len(items) > 1 and items[1].text == "=" and items[1].spaced:
                raise unexpected(
                    items[1].span, "This block is an argument. To bind names, end the line above with `<|`."
                )
            value = self._named(items) if _is_named(items) else self.expression(items)
            if isinstance(value, tree.Name | tree.Named):
                function = apply(function, value)
            else:
                rest.append(value)
        for value in rest[:-1]:
            if not isinstance(value, tree.Call | tree.Access):
                self._problems.append(Problem(_DROPPED, value.span, is_error=False))
        return apply(function, tree.Block([*rest], cover(rest[0].span, rest[-1].span))) if rest else function

    def line_items(self, line: Line) -> list[Item]:
        mark_expression(line.tokens)
        items: list[Item] = parse_line("expression", line.tokens)
        return items

    def _block(self, block: Item) -> tree.Expr:
        return self._parse_body(block)

    # Operands

    def _name(self, token: Item) -> tree.Expr:
        return tree.Wildcard(token.span) if token.text == "_" else tree.Name(token.text, token.span)

    def _literal(self, token: Item) -> tree.Expr:
        return tree.Literal(token.value, token.span)

    def _ellipsis(self, token: Item) -> tree.Expr:
        return tree.Ellipsis(token.span)

    def _autoscope(self, token: Item) -> tree.Expr:
        if not token.text[2].isupper():
            raise unexpected(token.span, "The name of a constructor starts with an upper-case letter.")
        return tree.Autoscope(token.text[2:], token.span)

    def _named(self, items: list[Item]) -> tree.Expr:
        return tree.Named(name_of(items[0]), self._after(items[1], items[2:]), span_of(items))

    def _after(self, operator: Item, items: list[Item]) -> tree.Expr:
        if not items:
            raise unexpected(operator.span, f"`{operator.text}` needs something after it.")
        return self.expression(items)

    def _group(self, phrase: Item, joins_minus: bool) -> tree.Expr:
        items = phrase.value[1]
        inner = self._named(items) if _is_named(items) else self.expression(items, joins_minus=joins_minus)
        return tree.Group(inner, phrase.span)

    def _empty_group(self, phrase: Item) -> tree.Expr:
        raise ParseError("Parentheses can't be empty.", phrase.span)

    def _vector(self, phrase: Item) -> tree.Expr:
        return tree.Vector([self.expression(element) for element in phrase.value[1]], phrase.span)

    def _empty_vector(self, phrase: Item) -> tree.Expr:
        return tree.Vector([], phrase.span)

    def _if(self, phrase: Item) -> tree.Expr:
        condition, *arms = phrase.value[1::2]
        block = arms[-1].pop() if len(arms) == 2 and _ends_in_operator_block(arms[-1]) else None
        span = cover(phrase.span, arms[-1][-1].span)
        whole = tree.If(self.expression(condition), [self.expression(arm) for arm in arms], span)
        return self._continuation(whole, block) if block else whole

    def _case_line(self, phrase: Item) -> tree.Expr:
        _, scrutinee, _, branch = phrase.value
        return tree.Case(self.expression(scrutinee), [self._branch(branch)], phrase.span)

    def _case_block(self, phrase: Item) -> tree.Expr:
        _, scrutinee, _, block = phrase.value
        case = tree.Case(self.expression(scrutinee), [], phrase.span)
        for line in block.value:
            try:
                mark_branch(line.tokens)
                case.branches.append(self._branch(parse_line("branch", line.tokens)))
            except ParseError as error:
                self._problems.append(error.problem)
                invalid = tree.Invalid(span_of(line.tokens))
                case.branches.append(tree.Branch(invalid, invalid, invalid.span))
        return case

    def _branch(self, phrase: Item) -> tree.Branch:
        pattern, _, body = phrase.value
        return tree.Branch(self.expression(pattern), self.expression(body), phrase.span)

    def _lambda(self, phrase: Item) -> tree.Expr:
        _, parameters, _, body = phrase.value
        return tree.Lambda(self.parameters(parameters), self.expression(body), phrase.span)

    def _freeze(self, phrase: Item) -> tree.Expr:
        return tree.Group(self.expression(phrase.value[1]), phrase.span)

    def _skip(self, phrase: Item) -> tree.Expr:
        raise ParseError("`SKIP` is not supported.", phrase.value[0].span)

    # Parameters

    def parameters(self, items: list[Item]) -> list[tree.Parameter]:
        """A parameter list, which splits at spaces."""
        runs: list[list[Item]] = []
        for item in items:
            if item.spaced or not runs:
                runs.append([])
            runs[-1].append(item)
        return [self.parameter(run) for run in runs]

    def parameter(self, items: list[Item]) -> tree.Parameter:
        """`~name : type = default`, with or without parentheses up to the type or the default."""
        span = span_of(items)
        while items[0].kind == "group" and (len(items) == 1 or items[1].text == "="):
            items = items[0].value[1] + items[1:]
        suspended = items[0].text == "~" and len(items) > 1
        name, *rest = items[1:] if suspended else items
        if name.kind != "NAME" or not is_variable(name.text):
            raise unexpected(name.span, "Expected the name of a parameter.")
        equals = next((index for index, item in enumerate(rest) if item.text == "="), len(rest))
        if equals and rest[0].text != ":":
            raise unexpected(rest[0].span, "Expected `:` or `=` after the name of a parameter.")
        ascribed = self._after(rest[0], rest[1:equals]) if equals else None
        default = self._after(rest[equals], rest[equals + 1 :]) if equals < len(rest) else None
        return tree.Parameter(name_of(name), suspended, ascribed, default, span)


_OPERANDS: dict[str, Callable[[ExpressionParser, Item], tree.Expr]] = {
    "NAME": ExpressionParser._name,
    "NUMBER": ExpressionParser._literal,
    "TEXT": ExpressionParser._literal,
    "ELLIPSIS": ExpressionParser._ellipsis,
    "AUTOSCOPE": ExpressionParser._autoscope,
    "BLOCK": ExpressionParser._block,
    "empty_group": ExpressionParser._empty_group,
    "vector": ExpressionParser._vector,
    "empty_vector": ExpressionParser._empty_vector,
    "if_then": ExpressionParser._if,
    "if_then_else": ExpressionParser._if,
    "case_line": ExpressionParser._case_line,
    "case_block": ExpressionParser._case_block,
    "lambda": ExpressionParser._lambda,
    "freeze": ExpressionParser._freeze,
    "skip": ExpressionParser._skip,
}


def is_variable(name: str) -> bool:
    """Whether a name can be bound: it is neither capitalised nor an operator."""
    return not name[0].isupper() and not tree.is_operator(name)


def _is_touching(items: list[Item], index: int, text: str) -> bool:
    return index < len(items) and items[index].text == text and not items[index].spaced


def _is_named(items: list[Item]) -> bool:
    return len(items) > 1 and items[0].kind == "NAME" and items[1].text == "="


def _is_operator_line(line: Line) -> bool:
    first, *rest = line.tokens[:2]
    return first.kind == "OPERATOR" and first.text not in SYNTACTIC_OPERATORS and bool(rest) and rest[0].spaced


def _ends_in_operator_block(items: list[Item]) -> bool:
    return (
        len(items) > 1
        and items[-1].kind == "BLOCK"
        and items[-2].kind != "OPERATOR"
        and _is_operator_line(items[-1].value[0])
    )
