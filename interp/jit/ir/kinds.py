"""The kinds of operation in the residual IR, and of the values that they give."""

from __future__ import annotations

from typing import Final, Literal

SELECTOR: Final = "selector"  # says which path led to a merge
PAIR: Final = "pair"  # a word and a status
ADDRESS: Final = "address"  # the inside of an array

Kind = type | Literal["selector", "pair", "address"]
"""How a value is held: as an unboxed `int`, `float` or `bool`, as a reference to an `object`, or as above."""

Terminator = Literal["jump", "branch", "return", "throw", "deoptimize", "trap"]
Check = Literal["guard", "poll", "check_stack", "failed", "raise_if_failed", "catch"]
Call = Literal["call", "result", "call_python", "call_pure", "call_c", "lookup"]
Allocation = Literal["allocate", "tuple", "box", "join_texts"]
Store = Literal["store", "set_element", "copy_items", "retain", "release"]
Read = Literal["load", "peek", "element", "items_of", "length", "is_ascii", "code_point", "allocation_clock"]
Test = Literal["class_of", "has_key", "has_base", "is", "index_among", "compare", "compare_floats", "not", "select"]
IntegerOperation = Literal[
    "add", "sub", "mul", "wrapping_add", "wrapping_multiply", "checked", "overflowed", "trailing_zeros",
    "quotient", "remainder", "unsigned_quotient", "unsigned_remainder", "and", "or", "xor", "shift_left", "shift_right",
]  # fmt: skip
FloatOperation = Literal["fadd", "fsub", "fmul", "fdiv", "fneg", "float_function"]
Conversion = Literal[
    "widen", "to_float", "to_int", "address_of", "bool_object", "unbox_bool", "unbox_float", "unbox_int", "succeeded",
    "word",
]  # fmt: skip
Opcode = (
    Literal["parameter", "phi"]
    | Terminator | Check | Call | Allocation | Store | Read | Test | IntegerOperation | FloatOperation | Conversion
)  # fmt: skip
"""The back end has a rule for each."""

ENDS = frozenset[Opcode](("jump", "branch", "return", "throw", "deoptimize", "trap"))
EFFECTS = ENDS.union(("guard", "store", "set_element", "copy_items", "call", "result", "call_python", "poll", "catch"))
EFFECTS |= {"raise_if_failed"}
"""Operations that stay even if their value is not used."""

ALLOCATIONS = frozenset[Opcode](("allocate", "tuple", "box"))
