"""What a language is written against; docs/framework.md builds one.

Nothing here knows Enso, and nothing here needs the compiler: `interp.jit.create_engine` joins the two. Every run of
Enso imports this package, so nothing is loaded until one of its names is used.
"""

__all__ = [
    "BranchProfile",
    "ClassProfile",
    "ConditionProfile",
    "DirectCall",
    "Engine",
    "FloatArray",
    "GuestError",
    "INTERPRETING",
    "InlineCache",
    "IntArray",
    "Loop",
    "Node",
    "ObjectArray",
    "Record",
    "RootNode",
    "Uninitialized",
    "boundary",
    "deoptimize",
    "inline",
    "new_floats",
    "new_ints",
    "new_objects",
    "pure",
    "record",
    "replaced",
    "truncated_quotient",
    "truncated_remainder",
    "unwound_calls",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.framework.arrays import FloatArray, IntArray, ObjectArray, new_floats, new_ints, new_objects
    from interp.framework.calls import DirectCall, RootNode
    from interp.framework.directives import (
        INTERPRETING,
        boundary,
        deoptimize,
        inline,
        pure,
        truncated_quotient,
        truncated_remainder,
    )
    from interp.framework.engine import Engine
    from interp.framework.loops import Loop
    from interp.framework.nodes import BranchProfile, ClassProfile, ConditionProfile, InlineCache, Node, Uninitialized
    from interp.framework.records import Record, record
    from interp.framework.stack import GuestError, unwound_calls
    from interp.framework.tuples import replaced
else:

    def __getattr__(name: str) -> object:
        for home in ("directives", "records", "nodes", "tuples", "calls", "loops", "stack", "engine", "arrays"):
            if name in __all__ and name in vars(module := __import__(f"{__name__}.{home}", fromlist=[name])):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
