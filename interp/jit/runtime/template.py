"""The text of the runtime: the files of native/, with this build's offsets and sizes filled in."""

from __future__ import annotations

import _signal
import sys
from collections.abc import Collection
from pathlib import Path
from string import Template

from interp.framework import memory
from interp.framework.nodes import QUICK_CLASSES, InlineCache
from interp.jit.machine import llvm
from interp.jit.runtime import cpython, pages
from interp.jit.runtime.selectors import MOST_WORDS, ROW_MASK, ROWS, SCATTER
from interp.jit.runtime.shared import (
    DATA,
    ENTRY_OFFSETS,
    LONGEST_SPARE,
    LONGEST_SPARE_TEXT,
    LONGEST_SPARE_TUPLE,
    MOST_SPARE_TEXTS,
    SHARED_INTEGERS,
    SPARES_WORDS,
    TICK_WORDS,
)
from interp.jit.runtime.stacks import STACK_RESERVE, STACK_ROOM, STACK_SIZE

_PARTS = "common records arrays tuples boxes spare_texts calls base stacks tracking".split()
_SPARE_ELEMENTS, _MOST_SPARE_TUPLES, _MOST_SPARE_NUMBERS = 1024, 256, 256

_C_CALLS_PER_ENTRY = 8 if (3, 12) <= sys.version_info < (3, 14) else 0
_STACK_PROTECTION = {
    "stack_functions": "declare ptr @PyThreadState_Get()\n"
    "declare i32 @PyUnstable_ThreadState_SetStackProtection(ptr, ptr, i64)\n"
    "declare void @PyUnstable_ThreadState_ResetStackProtection(ptr)",
    "protect": "  %thread = call ptr @PyThreadState_Get()\n"
    f"  call i32 @PyUnstable_ThreadState_SetStackProtection(ptr %thread, ptr %stack, i64 {STACK_SIZE})",
    "unprotect": "  %thread = call ptr @PyThreadState_Get()\n"
    "  call void @PyUnstable_ThreadState_ResetStackProtection(ptr %thread)",
}


def runtime_text(names: Collection[str]) -> str:
    """`names` are those of the addresses that the code will be given."""
    folder = Path(__file__).with_name("native")
    parts = [(folder / f"{name}.ll").read_text("utf-8") for name in _PARTS]
    return Template("\n".join([*parts, *[llvm.external(DATA + name) for name in names]])).substitute(
        {name: f"@{DATA}{name}" for name in names},
        **{name: lines * cpython.WATCHES_STACK for name, lines in _STACK_PROTECTION.items()},
        longest_spare=LONGEST_SPARE,
        spares_words=SPARES_WORDS,
        spare_elements=_SPARE_ELEMENTS,
        longest_spare_text=LONGEST_SPARE_TEXT,
        most_spare_texts=MOST_SPARE_TEXTS,
        page_size=pages.PAGE,
        page_room=pages.ROOM,
        first_cell=pages.FIRST_CELL,
        chunk_link=pages.CHUNK,
        chunk_size=pages.CHUNK + pages.PAGE,
        has_immortals=int(cpython.HAS_IMMORTALS),
        ascii_data=cpython.ASCII_DATA,
        text_state=cpython.TEXT_STATE,
        plain_text_state=cpython.PLAIN_TEXT_STATE,
        text_has_wide_copy=int(cpython.TEXT_HAS_WIDE_COPY),
        stack_size=STACK_SIZE,
        tick_flag=2 * STACK_SIZE,
        tick_bytes=TICK_WORDS * memory.WORD,
        stack_mask=STACK_SIZE - 1,
        stack_start=STACK_ROOM,
        stack_reserve=STACK_RESERVE,
        class_deallocator=cpython.CLASS_DEALLOCATOR,
        class_flags=cpython.CLASS_FLAGS,
        class_is_made=cpython.CLASS_IS_MADE,
        class_traverse=cpython.CLASS_TRAVERSE,
        set_mask=_signal.SIG_SETMASK,
        class_shape=memory.TYPE_SPARE_WORD,
        tuple_items=cpython.TUPLE_ITEMS,
        text_hash=cpython.TEXT_HASH,
        entry_kinds=ENTRY_OFFSETS["kinds"],
        entry_adapter=ENTRY_OFFSETS["adapter"],
        entry_base=ENTRY_OFFSETS["base"],
        entry_target=ENTRY_OFFSETS["target"],
        class_size=memory.TYPE_BASIC_SIZE,
        bytes_data=cpython.BYTES_DATA,
        function_code=cpython.FUNCTION_CODE,
        tuple_hash=cpython.TUPLE_ITEMS - memory.WORD,  # where tuples keep no hash, the length overwrites it
        longest_spare_tuple=LONGEST_SPARE_TUPLE,
        most_spare_tuples=_MOST_SPARE_TUPLES,
        int_has_tag=int(cpython.INT_HAS_TAG),
        least_shared=SHARED_INTEGERS.start,
        shared_count=len(SHARED_INTEGERS),
        most_spare_numbers=_MOST_SPARE_NUMBERS,
        most_words=MOST_WORDS,
        scatter=SCATTER,
        row_mask=ROW_MASK,
        rows_bytes=ROW_MASK + 16,
        most_rows=ROWS // 2,
        quick_count=QUICK_CLASSES,
        quick_classes=memory.slot_offset(InlineCache, "quick_0_class"),
        credit="  call void @Py_LeaveRecursiveCall()\n" * _C_CALLS_PER_ENTRY,
        debit="  call i32 @Py_EnterRecursiveCall(ptr null)\n" * _C_CALLS_PER_ENTRY,
    )
