"""`interp bench`."""

from __future__ import annotations


def main(argv: list[str]) -> int:
    from interp.tools.bench import cascade, files  # so that `tables` and `charts` can be had without the interpreter

    return (cascade if "--cascade" in argv else files).main(argv)
