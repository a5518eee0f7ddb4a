"""The file system as one run sees it: each path is examined once."""

from __future__ import annotations

import os
import time
from _blake2 import blake2b  # `hashlib` would load OpenSSL as well

from interp.modules.errors import LoadError

SUFFIX = ".enso"

# File times advance in ticks, so a second write in the tick of the first can leave them as they were.
_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000  # where times are whole seconds


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise LoadError(f"Cannot read {path}: {error.strerror}.") from None


def is_module_name(name: str) -> bool:
    return bool(name) and "." not in name


class Listing:
    """The modules in one folder."""

    def __init__(self, folder: str) -> None:
        self.files: set[str] = set()
        self.folders: set[str] = set()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir():
                        self.folders.add(entry.name)
                    elif entry.name.endswith(SUFFIX):
                        self.files.add(entry.name.removesuffix(SUFFIX))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise LoadError(f"Cannot list {folder}: {error.strerror}.") from None

    def names(self) -> list[str]:
        return sorted(filter(is_module_name, self.files | self.folders))


class Files:
    def __init__(self) -> None:
        self._revisions: dict[str, str] = {}
        self._listings: dict[str, Listing] = {}

    def revision(self, path: str) -> str:
        """A text that is different in any later run if the file or folder has changed.

        Take it before reading. It includes the inode's change time, which no program can set. A file
        changed so recently that it could change again unnoticed gets a revision that will never recur.
        """
        revision = self._revisions.get(path)
        if revision is None:
            now = time.time_ns()
            try:
                status = os.stat(path)
            except OSError:
                revision = "absent"
            else:
                changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns  # there, its creation
                settled = abs(now - changed) > (_TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS)
                revision = (
                    f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{changed}" if settled else f"new:{now}"
                )
            self._revisions[path] = revision
        return revision

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self.revision(folder)
            self._listings[folder] = Listing(folder)
        return self._listings[folder]


def own_sources(packages: tuple[str, ...]) -> list[tuple[str, int, int]]:
    """The name, size and time of change of each source file in these packages of `interp`."""
    top = os.path.dirname(os.path.dirname(__file__))
    found, folders = [], [os.path.join(top, package) for package in packages]
    for folder in folders:
        with os.scandir(folder) as listing:
            for entry in listing:
                if entry.name.endswith((".py", ".ll", ".lark", SUFFIX)):
                    status = entry.stat()
                    found.append((entry.name, status.st_size, status.st_ctime_ns))
                elif entry.name != "__pycache__" and entry.is_dir():
                    folders.append(entry.path)
    return sorted(found)
