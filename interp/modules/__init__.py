"""Projects, imports and exports, shapes, and the on-disk IR cache.

It may import `ir` and `syntax`, and nothing that runs a program. Its files lie in layers, which pyproject.toml lists.
"""

from interp.modules.errors import InvalidModule, LoadError, NoSuchModule, Problem
from interp.modules.loader import Loader

__all__ = ["InvalidModule", "LoadError", "Loader", "NoSuchModule", "Problem"]
