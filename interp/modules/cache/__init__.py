"""The cache folder: stored IR and machine code. It knows the records that it stores, and not how they are made.

Of `modules`, it may import `files`, `shapes` and `errors`. This file has what its readers and writers share.
"""

import os
from _struct import Struct

FILE_HEAD = Struct("<8s32sQ")
MAGIC = b"interpIR"
SUFFIX, OBJECT_SUFFIX = ".ir", ".o"
DIRECTORY_KEY = "directory"

IS_POSIX = hasattr(os, "geteuid")
"""Windows has no owner or mode to check (a user's folders are private there), and cannot replace a mapped file."""
BINARY = getattr(os, "O_BINARY", 0)


class Unusable(Exception):
    """Why a cache file is not read."""
