"""The units of one program, as one file in the cache folder, in the form of `archives`."""

from __future__ import annotations

import os

from interp.modules.cache import OBJECT_SUFFIX
from interp.modules.cache.archives import Archive
from interp.modules.files import digest, own_sources

_DESCRIBES_A_PROCESSOR = 8192


def open_program(base: Archive, program: str, libraries: str) -> Archive | None:
    """A unit uses all that the processor can do, so none is kept on a system that does not say what that is."""
    try:
        with open("/proc/cpuinfo", "rb", buffering=0) as file:
            lines = file.read(_DESCRIBES_A_PROCESSOR).splitlines()
    except OSError:
        return None
    features = next((line for line in lines if line.startswith((b"flags", b"Features"))), None)
    if features is None:
        return None
    folder, interpreter = os.path.split(base.path)
    name = digest(repr((program, interpreter, features, own_sources((libraries,)))).encode())
    return Archive(os.path.join(folder, f"units-{name}{OBJECT_SUFFIX}"), base.trace)
