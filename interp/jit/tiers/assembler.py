"""A process that holds LLVM for one worker after another.

A worker is forked anew whenever the program moves on to other code. Loading LLVM would be half of its start.
"""

from __future__ import annotations

from interp.jit import import_llvm
from interp.jit.forks import Fork, wait_for
from interp.jit.machine.shield import shielded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.jit.forks import Channel
    from interp.jit.machine.jobs import Job
    from interp.jit.runtime.caches import Archive

_IDLE_SECONDS = 2
"""After which it ends by itself."""

_REHEARSAL = "define i64 @body(i64 %word) {\n  ret i64 %word\n}"


def start(object_files: Archive | None, running: list[Any]) -> Fork:
    """Raises `OSError` if there can be no other process."""
    assembler = Fork(lambda channel: _serve(channel, object_files), running)
    assembler.hand_over()
    return assembler


@shielded
def _serve(channel: Channel, object_files: Archive | None) -> None:
    import_llvm()
    from interp.jit.machine import codegen
    from interp.jit.machine.jobs import Job

    if not wait_for([channel], 0):
        codegen.assemble(Job(_REHEARSAL, (), 0), False)  # LLVM is slow over its first module
    channel.answer(lambda fields: codegen.assemble_unless_cached(Job(*fields), object_files), _IDLE_SECONDS)


def assemble(job: Job, assembler: Channel | None, object_files: Archive | None) -> tuple[bytes, str | None]:
    """For a worker. With no assembler, or one that has ended, it loads LLVM itself, and ends if it cannot."""
    if assembler is not None and (answer := assembler.ask(tuple(job))) is not None:
        return answer
    try:
        import_llvm()
    except Exception:
        raise SystemExit from None
    from interp.jit.machine import codegen

    return codegen.assemble_unless_cached(job, object_files)
