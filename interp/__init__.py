"""Enso without a JVM. `Context` runs it from Python; see docs/python-api.md.

The command line imports this package too, so nothing is loaded until one of its names is used.
"""

__version__ = "0.1.0"
__all__ = ["CompileError", "Context", "DataflowError", "EnsoError", "Options", "Panic", "PolicyError", "to_python"]


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext interp` calls."""
    from interp.api.notebook import register

    register(shell)


TYPE_CHECKING = False
if TYPE_CHECKING:
    from interp.api.context import Context
    from interp.api.errors import CompileError, DataflowError, EnsoError, Panic
    from interp.api.views import to_python
    from interp.framework.options import Options, PolicyError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'interp' has no attribute {name!r}")
        homes = {"Context": "api.context", "to_python": "api.views"}
        home = "framework.options" if name in ("Options", "PolicyError") else homes.get(name, "api.errors")
        from interp.importing import import_directly
        from interp.pauses import keeping_all

        import_directly()
        return globals().setdefault(name, getattr(keeping_all(__import__, f"interp.{home}", {}, {}, [name]), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
