"""Language tags, and the English names of their parts."""

from __future__ import annotations

from interp.builtins.text.indexing import texts
from interp.nodes.primitives import builtin

_PRIVATE_VARIANT = "-x-lvariant-"


def _is_variant(part: str) -> bool:
    return part.isalnum() and (5 <= len(part) <= 8 or (len(part) == 4 and part[0].isdigit()))


@builtin
def parse_tag(tag: str) -> object:
    """The language, country and variant of a BCP 47 tag. It is read up to the first part that is out of place."""
    public, _, private = tag.partition(_PRIVATE_VARIANT)
    language, *parts = public.split("-")
    if not (language.isalpha() and 2 <= len(language) <= 8):
        return texts(["", "", ""])
    if parts and len(parts[0]) == 4 and parts[0].isalpha():
        del parts[0]
    has_country = parts and len(parts[0]) == (2 if parts[0].isalpha() else 3 if parts[0].isdigit() else -1)
    country = parts.pop(0) if has_country else ""
    variants = []
    while parts and _is_variant(parts[0]):
        variants.append(parts.pop(0))
    if private:
        variants += private.split("-")
    return texts(["" if language.lower() == "und" else language, country, "_".join(variants)])


@builtin
def tag(language: str, country: str, variant: str) -> str:
    parts = [language or "und", *filter(None, [country])]
    variants = variant.replace("-", "_").split("_") if variant else []
    while variants and _is_variant(variants[0]):
        parts.append(variants.pop(0))
    return "-".join(parts) + (_PRIVATE_VARIANT + "-".join(variants) if variants else "")


@builtin
def english_name(table: str, code: str) -> str:
    """The entry for a code among CLDR's `languages`, `territories` or `variants`, or else the code."""
    from babel import Locale

    return getattr(Locale("en"), table).get(code, code)
