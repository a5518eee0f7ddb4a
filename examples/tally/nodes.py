"""What Tally means. Every tier is derived from this file.

A frame is a tuple: the function's result, which is None until it returns, and then its variables. An expression gives
a value. A statement gives the frame that follows it, so nothing is ever assigned and compiled code has no frame at all.
"""

from collections.abc import Callable
from typing import Any

from interp.framework import (
    BranchProfile,
    ConditionProfile,
    DirectCall,
    Engine,
    GuestError,
    Loop,
    Node,
    RootNode,
    boundary,
    replaced,
)

Frame = tuple[Any, ...]
Location = tuple[str, int, int, int, int]
"""A file, and the line and column of each end."""

RESULT = 0


class TallyError(GuestError):
    """Its value is the message."""


def error_at(location: Location, message: str) -> TallyError:
    return TallyError(f"{location[0]}:{location[1]}:{location[2]}: error: {message}")


def show(value: object) -> str:
    return str(value).lower()


class Constant(Node):
    def __init__(self, value: object) -> None:
        self.value = value

    def execute(self, frame: Frame) -> Any:
        return self.value


class Variable(Node):
    index: int

    def __init__(self, index: int) -> None:
        self.index = index

    def execute(self, frame: Frame) -> Any:
        return frame[self.index]


class Checked(Node, final=True):
    """An operand of one class. After the test the compiler knows the class, and so operations on it are native."""

    def __init__(self, cls: type, operand: Any, location: Location) -> None:
        self.cls = cls
        self.operand = operand
        self.location = location
        self.mismatch = BranchProfile()

    def execute(self, frame: Frame) -> Any:
        value = self.operand.execute(frame)
        if type(value) is not self.cls:
            self.mismatch.enter()
            raise self.complaint(value)
        return value

    @boundary
    def complaint(self, value: object) -> TallyError:
        wanted = "an integer" if self.cls is int else "true or false"
        return error_at(self.location, f"expected {wanted}, but got {show(value)}")


class Binary(Node):
    left: Checked
    right: Checked

    def __init__(self, operation: Callable[[int, int], object], left: Checked, right: Checked) -> None:
        self.operation = operation
        self.left = left
        self.right = right

    def execute(self, frame: Frame) -> Any:
        return self.operation(self.left.execute(frame), self.right.execute(frame))


class Division(Binary):
    def __init__(self, operation: Callable[[int, int], object], left: Checked, right: Checked) -> None:
        super().__init__(operation, left, right)
        self.by_zero = BranchProfile()

    def execute(self, frame: Frame) -> Any:
        left, right = self.left.execute(frame), self.right.execute(frame)
        if right == 0:
            self.by_zero.enter()
            raise error_at(self.right.location, "division by zero")
        return self.operation(left, right)


class Call(Node):
    site: DirectCall
    """Set once the whole program has been read."""

    def __init__(self, operands: tuple[Any, ...]) -> None:
        self.operands = operands

    def execute(self, frame: Frame) -> Any:
        arguments: Frame = ()
        for operand in self.operands:
            arguments += (operand.execute(frame),)
        return self.site.call(arguments)


class If(Node):
    """A statement or an expression, as its branches are."""

    condition: Checked

    def __init__(self, condition: Checked, yes: Any, no: Any) -> None:
        self.condition = condition
        self.profile = ConditionProfile()
        self.yes = yes
        self.no = no

    def execute(self, frame: Frame) -> Any:
        if self.profile.test(self.condition.execute(frame)):
            return self.yes.execute(frame)
        return self.no.execute(frame)


class Assign(Node):
    """`return` too, which assigns the result."""

    index: int

    def __init__(self, index: int, value: Any) -> None:
        self.index = index
        self.value = value

    def execute(self, frame: Frame) -> Frame:
        return replaced(frame, self.index, self.value.execute(frame))


class Print(Node):
    def __init__(self, value: Any) -> None:
        self.value = value

    def execute(self, frame: Frame) -> Frame:
        print(show(self.value.execute(frame)))
        return frame


class Block(Node):
    def __init__(self, statements: tuple[Any, ...]) -> None:
        self.statements = statements

    def execute(self, frame: Frame) -> Frame:
        for statement in self.statements:
            frame = statement.execute(frame)
            if frame[RESULT] is not None:
                break
        return frame


class While(Loop):
    """The loop's state is the frame, so a higher tier can take over between any two turns."""

    condition: Checked

    def __init__(self, root: RootNode, location: Location, condition: Checked, body: Block) -> None:
        super().__init__(root, location)
        self.condition = condition
        self.body = body

    def step(self, frame: Frame) -> tuple[bool, Frame]:
        if not self.condition.execute(frame):
            return False, frame
        frame = self.body.execute(frame)
        return frame[RESULT] is None, frame

    def execute(self, frame: Frame) -> Frame:
        return self.run(frame)


class Function(RootNode):
    """The parser fills it in. One that ends without `return` gives 0."""

    block: Block

    def __init__(self, engine: Engine, name: str, location: Location, arity: int) -> None:
        super().__init__(engine, name, location)
        self.arity = arity
        self.blanks: Frame = ()
        """A zero for each variable that is no parameter."""

    def execute(self, arguments: Frame) -> Any:
        result = self.block.execute((None,) + arguments + self.blanks)[RESULT]
        return 0 if result is None else result
