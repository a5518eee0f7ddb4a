"""Running other programs."""

from __future__ import annotations

import subprocess
import sys
from functools import partial

from interp.builtins.text.encodings import decode_as, warned
from interp.builtins.vectors.bulk import plain_values
from interp.framework.host import Host
from interp.nodes.primitives import builtin
from interp.nodes.world import World
from interp.values.errors import DataflowError
from interp.values.vectors import Vector


@builtin
def run(
    world: World, command: str, arguments: Vector, text: str, share_in: bool, share_out: bool, share_err: bool
) -> object:
    """Each argument reaches the program as it is: there is no shell to split or expand it."""
    words = [command]
    for word in plain_values(arguments)[0]:
        if type(word) is DataflowError:
            return word
        if type(word) is not str:
            return world.illegal_argument(f"Argument {len(words)} of `{command}` is not a text.")
        words.append(word)
    sys.stdout.flush()
    try:
        run = partial(
            subprocess.run,
            words,
            input=None if share_in and not text else text.encode("utf-8", "replace"),
            stdout=None if share_out else subprocess.PIPE,
            stderr=None if share_err else subprocess.PIPE,
        )
        done = Host.on_own_stack(run)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        return world.illegal_argument(f"Cannot run `{command}`: {reason}.")
    code = done.returncode if done.returncode >= 0 else 128 - done.returncode  # as shells report a signal
    (output, problem), (errors, other) = (decode_as(data or b"", "UTF-8") for data in (done.stdout, done.stderr))
    return warned(world, world.atom("System.System_Process_Result.Result", code, output, errors), problem or other)
