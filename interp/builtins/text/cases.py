"""Letter case and normal forms. A *language* is the code of a `Locale`'s, which is empty for the default."""

from __future__ import annotations

import unicodedata

from interp.framework.directives import all_marked, inline
from interp.framework.nodes import InlineCache
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.values.text import normalized
from interp.values.types import Atom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DOTTED_I_LANGUAGES = ("tr", "az")
_IN_SIMPLE_WORDS = bytes(
    [chr(code) not in "0123456789'._" if code < 128 else code >= 0xC0 and chr(code).isalpha() for code in range(0x180)]
)
"""In a text of these, every word is a run of letters, as Python takes it to be."""


def folded(text: str, language: str) -> str:
    """The composed form that texts share if they differ only in case."""
    if language in _DOTTED_I_LANGUAGES:
        text = _lower_dotted_i(text)
    elif text.isascii():
        return text.lower()
    return normalized("NFC", normalized("NFD", text).casefold())


def _lower_dotted_i(text: str) -> str:
    return text.replace("I\u0307", "i").replace("İ", "i").replace("I", "ı")


@builtin
@inline
def fold(text: str, language: str) -> str:
    return text.lower() if len(language) == 0 and text.isascii() else folded(text, language)


@builtin
@inline
def lower(text: str, language: str) -> object:
    return text.lower() if len(language) == 0 else _lower_in(text, language)


def _lower_in(text: str, language: str) -> str:
    if language == "lt" and not text.isascii():
        text = _replaced(r"([IJĮ])(?=[\P{ccc=0}--\p{ccc=230}]*\p{ccc=230})", "\\1\u0307", text)
        text = text.translate({0xCC: "i\u0307\u0300", 0xCD: "i\u0307\u0301", 0x128: "i\u0307\u0303"})
    return (_lower_dotted_i(text) if language in _DOTTED_I_LANGUAGES else text).lower()


def _replaced(pattern: str, replacement: Any, text: str) -> str:
    import regex

    return regex.sub(pattern, replacement, text, flags=regex.VERSION1)


@builtin
@inline
def upper(text: str, language: str) -> object:
    return text.upper() if len(language) == 0 else _upper_in(text, language)


def _upper_in(text: str, language: str) -> str:
    if language == "el" and not text.isascii():
        text = _replaced(r"\p{Greek}[\p{Greek}\p{Mn}]*", lambda word: _greek_capitals(word[0]), text)
    return _with_dotted_i(text, language).upper()


def _greek_capitals(word: str) -> str:
    """Capitals take no accents, but for the word "or". A vowel that only an accent kept apart gets a diaeresis."""
    letters = normalized("NFD", word).upper()
    if letters != "Η\u0301":
        letters = _replaced("([ΑΕΗΙΟΥΩ][\u0313\u0314]?[\u0300\u0301\u0342][ΙΥ])(?!\u0308)", "\\1\u0308", letters)
        letters = _replaced("[\u0300\u0301\u0304\u0306\u0313\u0314\u0342]", "", letters)
    return normalized("NFC", letters)


def _with_dotted_i(text: str, language: str) -> str:
    """The text made ready for capitals: a Turkish `i` keeps its dot, and a Lithuanian one loses the added one."""
    if language == "lt" and "\u0307" in text:
        return _replaced(r"(\p{Soft_Dotted}[\P{ccc=0}--\p{ccc=230}]*)\u0307", "\\1", text)
    return text.replace("i", "İ") if language in _DOTTED_I_LANGUAGES else text


@inline
def title(text: str, language: str) -> str:
    if len(language) == 0 and all_marked(text, _IN_SIMPLE_WORDS):
        return text.title()
    return _title(text, language)


def _title(text: str, language: str) -> str:
    from interp.builtins.text.words import segments

    return "".join([_capitalize(word, language) for word in segments(text, True)])


def _capitalize(word: str, language: str) -> str:
    for offset, first in enumerate(word):
        if first.isalnum():
            if language == "nl" and word[offset : offset + 2].lower() == "ij":
                return word[:offset] + "IJ" + word[offset + 2 :].lower()
            rest = _lower_in(word[offset:], language)[len(_lower_in(first, language)) :]
            return word[:offset] + _with_dotted_i(first, language).title() + rest
    return word


class Recaser(Helper, final=True):
    def __init__(self, place: Place) -> None:
        self.by_case = InlineCache(lambda cls: {"Lower": lower, "Upper": upper, "Title": title}[cls.constructor.name])  # type: ignore[attr-defined]


@builtin
@inline
def to_case(recaser: Recaser, text: str, case: Atom, locale: Atom) -> object:
    language = locale.f0  # type: ignore[attr-defined]
    return recaser.by_case[type(case)](text, language if type(language) is str else "")


@builtin
def normalize(text: str, form: str) -> str:
    if form != "NFKCCasefold":
        return normalized(form, text)
    if text.isascii():
        return text.lower()
    visible = _replaced(r"\p{Default_Ignorable_Code_Point}+", "", text)
    return normalized("NFKC", normalized("NFKD", normalized("NFD", visible).casefold()).casefold())


@builtin
@inline
def is_normalized(text: str) -> bool:
    return text.isascii() or unicodedata.is_normalized("NFD", text)
