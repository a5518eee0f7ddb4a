"""How compiled code calls and is called.

A unit takes a pointer to its caller's *link* (the caller's own link, then where it is), and one word for each
argument. References are borrowed. It returns a word and a tag, in two registers; a reference there is owned.

A caller that passes its arguments in the kinds that the callee's `Entry` names calls its address directly.
Otherwise the runtime converts them, or runs the interpreter.
"""

from __future__ import annotations

from interp.framework.records import TAGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from interp.jit.ir.kinds import Kind

BETWEEN_UNITS = "preserve_nonecc"
"""A unit saves no register for its caller. Most activations of a recursion make no call, and so save none at all."""

RAISED = 4
"""The tag that says that CPython's error indicator is set."""

MOST_UNBOXED = 30
"""Later arguments are always references, so that the kinds fit one word."""


def tag_of(kind: Kind | None) -> int:
    assert isinstance(kind, type)
    return TAGS[kind]


def pack_kinds(kinds: Iterable[Kind | None]) -> int:
    return sum(tag_of(kind) << 2 * index for index, kind in enumerate(kinds))
