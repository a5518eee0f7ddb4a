"""Projects, imports and exports, shapes, and the on-disk IR cache."""

from interp.modules.errors import InvalidModule, LoadError, NoSuchModule, Problem
from interp.modules.loader import Loader

__all__ = ["InvalidModule", "LoadError", "Loader", "NoSuchModule", "Problem"]
