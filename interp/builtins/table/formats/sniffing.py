"""Finding the table in a file that was saved by a person or a spreadsheet, when no format is given."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from interp.builtins.table.formats.records import Dialect, Record

_DELIMITERS = ",;\t|"
_RECORDS_SAMPLED = 50
_LONGEST_SAMPLE = 1 << 14
MOST_TITLE_ROWS = 20
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)


def sniff(text: str, usual: Dialect) -> tuple[Dialect, int]:
    """The dialect of a text, and how many records at its start only declare that."""
    if declared := _DECLARATION.match(text):
        return replace(usual, delimiter=declared[1]), 1
    sample = (
        text[: text.rfind("\n", 0, _LONGEST_SAMPLE) + 1 or _LONGEST_SAMPLE] if len(text) > _LONGEST_SAMPLE else text
    )
    others = [mark for mark in _DELIMITERS if mark != usual.delimiter and mark in sample]
    if not others:
        return usual, 0
    for mark in (usual.delimiter, *others):
        dialect = replace(usual, delimiter=mark)
        widths = {len(record.cells) for record in _sampled(dialect, sample)}
        if len(widths) == 1 and widths != {1}:
            return dialect, 0
    return _sniff_irregular(sample, usual, [usual.delimiter, *others]), 0


def _sampled(dialect: Dialect, sample: str) -> list[Record]:
    return [record for record in dialect.records(sample, _RECORDS_SAMPLED) if record.filled]


def _sniff_irregular(sample: str, usual: Dialect, delimiters: list[str]) -> Dialect:
    import clevercsv  # takes as long to load as Polars, so a regular file does without

    found = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=delimiters)
    if found is None or found.delimiter not in delimiters[1:]:
        return usual
    dialect = replace(usual, delimiter=found.delimiter)
    return dialect if usual_width(_sampled(dialect, sample)) > usual_width(_sampled(usual, sample)) else usual


def usual_width(records: list[Record]) -> int:
    widths = Counter(len(record.cells) for record in records)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def title_length(filled: list[int], width: int, is_header: Callable[[int], bool]) -> int:
    """How many rows stand above the header. `filled` counts the cells of each row that is not empty.

    They are the sparse rows before a full one. A single cell is a title in any case, and a longer row only if the
    full one is plainly a header.
    """
    for index, count in enumerate(filled[:MOST_TITLE_ROWS]):
        if count > max(1, width // 2):
            is_plain_title = all(count == 1 for count in filled[:index]) and count == width > 2
            return index if index and (is_plain_title or is_header(index)) else 0
    return 0
