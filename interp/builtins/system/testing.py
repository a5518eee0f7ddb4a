"""What `Standard.Test` needs from the host, kept apart from the library that it is used to test."""

from __future__ import annotations

import os
import time

from interp.framework.host import Host
from interp.framework.stack import current_calls
from interp.nodes.primitives import builtin
from interp.nodes.world import World

RESULTS_VARIABLE = "INTERP_TEST_RESULTS"
"""Names a file that gets one line of JSON for each spec, as soon as it has run."""


@builtin
def caller_location(world: World, skip: int) -> str:
    """The innermost place outside the standard libraries, or the one `skip` places further out."""
    test_project = world.modules.project("Standard.Test.Main")
    libraries = os.path.dirname(test_project[1]) + os.sep if test_project else "\0"
    places = []
    for call in current_calls(world.engine):
        if call.location is not None and not call.location[0].startswith(libraries) and call.location not in places:
            places.append(call.location)
            if len(places) > skip:
                break
    if not places:
        return "an unknown place"
    path, line, column, last_line, last_column = places[-1]
    return f"{path}:{line}:{column}-{last_column}" if line == last_line else f"{path}:{line}-{last_line}"


@builtin
def host_touches(world: World) -> int:
    return world.host_touches


@builtin
def milliseconds() -> int:
    return time.perf_counter_ns() // 1_000_000


@builtin
def pause(milliseconds: int) -> None:
    Host.on_own_stack(lambda: time.sleep(milliseconds / 1000))


@builtin
def variable(name: str) -> str | None:
    return os.environ.get(name)


@builtin
def set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


@builtin
def selects(world: World, pattern: str, name: str) -> bool:
    import re

    try:
        return re.search(pattern, name) is not None
    except re.error as error:
        message = f"The filter {pattern!r} is not a regular expression: {error}."
        raise world.panic("Errors.Illegal_Argument.Illegal_Argument.Error", message, None) from None


@builtin
def as_filter(name: str) -> str:
    """A pattern that selects `name` and holds no space."""
    import re

    return ".".join(map(re.escape, name.split(" ")))


@builtin
def record(group: str, spec: str, location: str, outcome: str, reason: str) -> None:
    if path := os.environ.get(RESULTS_VARIABLE):
        import json

        line = {"group": group, "spec": spec, "location": location, "outcome": outcome, "reason": reason}
        with open(path, "a", encoding="utf-8") as file:
            print(json.dumps(line), file=file)
