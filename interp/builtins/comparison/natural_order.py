"""The order of texts in which runs of digits count as numbers."""

from __future__ import annotations

import re

from interp.framework.directives import apart, assume_class, code_point, inline, order_of
from interp.nodes.primitives import builtin
from interp.values.text import normalized

_TOKENS = re.compile("([0-9]+)|(.)", re.DOTALL)


@builtin
@inline
def sign(left: str, right: str) -> int:
    """As `natural_key` orders them, from the place where they first differ."""
    return _sign(left if left.isascii() else _decomposed(left), right if right.isascii() else _decomposed(right))


def _decomposed(text: str) -> str:
    return normalized("NFD", text)


@apart
@inline
def _sign(left: str, right: str) -> int:
    assume_class(left, str)
    assume_class(right, str)
    at, start, common = 0, 0, min(len(left), len(right))
    while at < common and code_point(left, at) == code_point(right, at):
        start = start if _is_digit(code_point(left, at)) else at + 1
        at += 1
    if at == common:
        return order_of(len(left), len(right))
    (left_start, left_end), (right_start, right_end) = _number_at(left, start), _number_at(right, start)
    if left_end == right_end == at:
        return order_of(_rank(code_point(left, at)), _rank(code_point(right, at)))
    if left_end == start or right_end == start:
        return order_of(right_end, left_end)
    if left_end - left_start != right_end - right_start:
        return order_of(left_end - left_start, right_end - right_start)
    while left_start < left_end:
        if code_point(left, left_start) != code_point(right, right_start):
            return order_of(code_point(left, left_start), code_point(right, right_start))
        left_start, right_start = left_start + 1, right_start + 1
    if at == min(left_end, right_end):
        return order_of(left_end, right_end)
    return order_of(code_point(left, at), code_point(right, at))


@inline
def _number_at(text: str, start: int) -> tuple[int, int]:
    """Where the digits from here on start, without their leading zeros, and where they end."""
    end = start
    while end < len(text) and _is_digit(code_point(text, end)):
        start += 1 if start == end and code_point(text, end) == ord("0") else 0
        end += 1
    return start, end


@inline
def _is_digit(point: int) -> bool:
    return ord("0") <= point <= ord("9")


@inline
def _rank(point: int) -> int:
    """In the order of UTF-16, where a pair of surrogates comes before the last single units."""
    return point << 11 if point < 0x10000 else ((0xD800 << 10) + point - 0x10000) * 2 + 1


def natural_key(text: str) -> list[tuple[object, ...]]:
    """Numbers are compared by their digits, so that one of any length takes linear time."""
    key: list[tuple[object, ...]] = []
    for digits, character in _TOKENS.findall(_decomposed(text)):
        if digits:
            significant = digits.lstrip("0")
            key.append((0, len(significant), significant, digits))
        else:
            key.append((1, character.encode("utf-16-be", "surrogatepass")))
    return key
