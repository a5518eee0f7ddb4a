"""Nodes that most programs never build. Making a class takes time, so each module loads when a name of it is used."""

_HOMES = {
    "arguments": ("FlattenRope", "Reject", "ReturnArgument", "StripWarnings", "TakeMember"),
    "failures": ("Fail", "NotInvokable", "Refuse"),
    "forwarding": ("Collect", "ConvertWith", "Forward", "Oversaturated", "Pipe", "SeeWarnings", "Unwarn"),
    "generic": ("GenericCall",),
    "lazy_fields": ("ForceField", "Rethrow"),
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.nodes.rare.arguments import FlattenRope, Reject, ReturnArgument, StripWarnings, TakeMember  # noqa: F401
    from interp.nodes.rare.failures import Fail, NotInvokable, Refuse  # noqa: F401
    from interp.nodes.rare.forwarding import Collect, ConvertWith, Forward, Oversaturated, Pipe, SeeWarnings, Unwarn  # noqa: F401
    from interp.nodes.rare.generic import GenericCall  # noqa: F401
    from interp.nodes.rare.lazy_fields import ForceField, Rethrow  # noqa: F401
else:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(__import__(f"{__name__}.{home}", fromlist=[name]), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
