"""Temporary files, and the stand-ins that take writes while the Output context is disabled."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from contextlib import suppress

from interp.builtins.files.failures import attempt
from interp.builtins.files.reading import Source
from interp.nodes.primitives import builtin
from interp.nodes.world import World


class Lease:
    """Its file is deleted when it is released or collected, or at the latest when the process ends."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.release = weakref.finalize(self, _remove, path)


def _remove(path: str) -> None:
    for leftover in (path, path + ".bak"):
        with suppress(OSError):
            os.remove(leftover)


def _create(prefix: str, suffix: str) -> str:
    descriptor, path = tempfile.mkstemp(suffix, prefix)
    os.close(descriptor)
    return path


@builtin
def create(world: World, prefix: str, suffix: str) -> object:
    return attempt(world, None, _create, prefix, suffix)


@builtin
def lease(path: str) -> object:
    return Lease(path)


@builtin
def leased_path(lease: Lease) -> object:
    """Nothing once the lease has been released."""
    return lease.path if lease.release.alive else None


@builtin
def release(lease: Lease) -> None:
    lease.release()


@builtin
def fill(world: World, lease: Lease, source: Source) -> object:
    def copy() -> None:
        with open(lease.path, "wb") as file:
            shutil.copyfileobj(source.file, file)

    return attempt(world, source.path, copy)


@builtin
def stand_in(world: World, path: str, keep_content: bool) -> object:
    """The temporary file that takes the place of `path`. It is always the same one, and stands in for itself."""
    leases: dict[str, Lease] = world.shared(Lease, dict)

    def prepare() -> str:
        original = os.path.abspath(path)
        if original not in leases:
            stem, extension = os.path.splitext(os.path.basename(original))
            made = Lease(_create(stem + "_", extension))
            leases[original] = leases[made.path] = made
        substitute = leases[original].path
        if not keep_content or not os.path.exists(original):
            open(substitute, "wb").close()
        elif substitute != original:
            shutil.copyfile(original, substitute)
        return substitute

    return attempt(world, path, prepare)
