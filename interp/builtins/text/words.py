"""Word boundaries, as Unicode's rules and ICU's dictionaries place them."""

from __future__ import annotations

import re
from functools import cache
from operator import methodcaller

from interp.builtins.text.indexing import WHITESPACE, texts
from interp.framework.directives import all_marked, inline
from interp.nodes.primitives import builtin

# The rules that apply to ASCII: `.` and `'` join letters, those and `,` and `;` join digits.
_ASCII_SEGMENT = r"\w+(?:(?:(?<=[A-Za-z])[.'](?=[A-Za-z])|(?<=\d)[.,;'](?=\d))\w+)*|"
_PLAIN = bytes([code < 128 and (chr(code).isalnum() or chr(code) in " \n") for code in range(256)])
_split_at_spaces = methodcaller("split")


@cache
def _ascii_segments(keep_whitespace: bool) -> re.Pattern[str]:
    return re.compile(_ASCII_SEGMENT + (r" +|\r\n|." if keep_whitespace else r"\S"), re.ASCII | re.DOTALL)


def segments(text: str, keep_whitespace: bool) -> list[str]:
    if text.isascii():
        return _ascii_segments(keep_whitespace).findall(text)
    from icu4py.breakers import WordBreaker

    # ICU takes no lone surrogate, and its versions disagree on a colon between letters. Both become a `?`.
    found = []
    offset = 0
    for segment in WordBreaker(text.encode("utf-8", "replace").decode().replace(":", "?"), "en"):
        if keep_whitespace or segment.strip(WHITESPACE):
            found.append(text[offset : offset + len(segment)])
        offset += len(segment)
    return found


@builtin
@inline
def words(text: str, keep_whitespace: bool) -> object:
    if not keep_whitespace and all_marked(text, _PLAIN):
        return texts(_split_at_spaces(text))
    return texts(segments(text, keep_whitespace))
