"""Native slices, splits and joins give what Python's do, although they write on texts that have died."""

import random
import sys

import pytest
from formulas import Formula

from interp.framework.directives import assume_class, inline

generator = random.Random(5)
TEXTS = ["", ",", ",,", "a", "\0,\0", "é,b", "a," * 20_000]
TEXTS += ["".join(generator.choices("ab,\0", k=generator.randrange(60))) for _ in range(150)]


@inline
def split(text, delimiter):
    assume_class(text, str)
    assume_class(delimiter, str)
    hash(text[1:] + "dies with its hash")
    return (text + delimiter[:0]).split(delimiter)


@inline
def cut(text, start):
    assume_class(text, str)
    assume_class(start, int)
    return text[start : 2 * start], hash(text[start:]) ^ hash(text[: start + 3] + str(start))


@inline
def intern_and_drop(text, number):
    assume_class(text, str)
    assume_class(number, int)
    sys.intern(text + str(number))
    return text + str(number + 1)


def compiled(function, *samples):
    """The function as machine code, and its residual IR."""
    native = Formula((function, "a", "b"), jit_threshold=3)
    for _ in range(8):
        native(*samples)
    return native, str(native.units[-1].residual)


@pytest.mark.parametrize("delimiter", [",", "\0", "a,", "é"])
def test_split(delimiter):
    native, residual = compiled(split, "x,y", delimiter)
    assert "split_text" in residual
    for text in TEXTS:
        pieces = native(text, delimiter)
        assert pieces == text.split(delimiter) and set(pieces) == set(text.split(delimiter))


def test_slices():
    native, residual = compiled(cut, "x,y", 1)
    assert "substring" in residual
    for text in TEXTS:
        for start in 0, 1, 2, 9, 48, 49, 70:
            assert native(text, start) == cut(text, start)


@inline
def cut_and_overflow(text, start):
    assume_class(text, str)
    assume_class(start, int)
    return text[start:], (start + 9) * 2**62


def test_slices_stay_native_beside_big_integers_until_a_bound_is_negative():
    native, residual = compiled(cut_and_overflow, "x,y", 1)
    assert "substring" in residual and "product_of_words" in residual
    assert [native("x,y", -1)[0] for _ in range(20)] == ["y"] * 20
    assert native.engine.stats["deoptimizations"] <= 2


@inline
def read(text, index):
    assume_class(text, str)
    assume_class(index, int)
    return ord(text[index])


def test_code_points_of_every_width():
    native, residual = compiled(read, "x,y", 1)
    assert "code_point" in residual
    for text in "ab\x7f", "a\x80é\xff", "aéž\uffff", "aéž😀":
        assert [native(text, index) for index in range(len(text))] == list(map(ord, text))
    assert native.engine.stats["deoptimizations"] == 0


def test_an_interned_text_is_not_used_again():
    native, _ = compiled(intern_and_drop, "name", 0)
    for number in range(10, 90):
        assert native("name", number) == f"name{number + 1}" and sys.intern(f"name{number}") == f"name{number}"


@inline
def spell(text, keep_at):
    """Builds a copy a character at a time, hashing it on the way, and holds on to it once."""
    assume_class(text, str)
    assume_class(keep_at, int)
    built, kept, index, mixed = "", "", 0, 0
    while index < len(text):
        built = built + text[index]
        mixed = mixed ^ hash(built)
        if index == keep_at:
            kept = built
        index += 1
    return built, kept, mixed


def test_a_text_grows_in_place_only_while_nothing_else_holds_it():
    native, _ = compiled(spell, "abcdef", 2)
    for text in *TEXTS[:6], *TEXTS[7:40], "abcdeé" * 4:
        for keep_at in -1, 0, 3, 7, 20:
            assert native(text, keep_at) == spell(text, keep_at)


GROWING = """
from Standard.Base import all

copy text = 0.up_to text.length . fold "" so_far-> at-> so_far + text.at at

main = 0.up_to 200 . map (size-> "abcdefgh".take size%9 * 7) . all text-> copy text == text
"""


@pytest.mark.parametrize("allocator", ["pymalloc", "debug", "malloc"])
def test_growing_in_place_respects_the_allocator(command, tmp_path, allocator):
    (tmp_path / "growing.enso").write_text(GROWING)
    words = "--jit-threshold", "20", "--dump", "dump", "growing.enso"
    assert command(*words, env={"PYTHONMALLOC": allocator}).out == "True\n"
    listings = [path.read_text() for path in (tmp_path / "dump").glob("*.ll")]
    assert any("extend_text" in listing and "interp.character" not in listing for listing in listings)
