"""The syntax tree of a Python function, known to match the code that is loaded."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from functools import cache
from types import CodeType

from interp.framework.directives import LOADED_AT
from interp.jit.frontend.instructions import SubsetError


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)


@cache
def _read(path: str) -> tuple[list[str], set[CodeType] | None]:
    """The file's lines and, if it may have changed under this process, the code that they compile to."""
    with open(path, encoding="utf-8") as file:
        lines = file.readlines()
        if os.fstat(file.fileno()).st_ctime < LOADED_AT:
            return lines, None
    return lines, set(_code_objects(compile("".join(lines), path, "exec", dont_inherit=True)))


def definition_of(code: CodeType) -> ast.FunctionDef:
    """Line numbers in the result count from 2, which is `code.co_firstlineno`."""
    try:
        lines, current = _read(code.co_filename)
    except (OSError, SyntaxError) as error:
        raise SubsetError(code, code.co_firstlineno, f"its source cannot be read: {error}") from None
    if current is not None and code not in current:
        raise SubsetError(code, code.co_firstlineno, "its source has changed since it was loaded")
    if code.co_name == "<lambda>":
        raise SubsetError(code, code.co_firstlineno, "a lambda cannot be compiled")
    first = code.co_firstlineno - 1
    indent = len(lines[first]) - len(lines[first].lstrip())
    end = max(line for _, _, line in code.co_lines() if line is not None)
    while end < len(lines) and (not lines[end][: indent + 1].strip() or lines[end].lstrip().startswith(")")):
        end += 1
    module = ast.parse(("if 1:\n" if indent else "\n") + "".join(lines[first:end]))
    return module.body[0].body[0] if indent else module.body[0]  # type: ignore[attr-defined,return-value]
