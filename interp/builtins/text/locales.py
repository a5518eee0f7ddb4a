"""Language tags, the English names of their parts, and what CLDR knows of them."""

from __future__ import annotations

from interp.nodes.primitives import builtin
from interp.values.vectors import vector_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PRIVATE_VARIANT = "-x-lvariant-"


def _is_variant(part: str) -> bool:
    return part.isalnum() and (5 <= len(part) <= 8 or (len(part) == 4 and part[0].isdigit()))


@builtin
def parse_tag(tag: str) -> object:
    """The language, country, variant and script of a BCP 47 tag. It is read up to a part that is out of place."""
    public, _, private = tag.partition(_PRIVATE_VARIANT)
    language, *parts = public.split("-")
    if not (language.isalpha() and 2 <= len(language) <= 8):
        return vector_of(["", "", "", ""])
    script = parts.pop(0).title() if parts and len(parts[0]) == 4 and parts[0].isalpha() else ""
    has_country = parts and len(parts[0]) == (2 if parts[0].isalpha() else 3 if parts[0].isdigit() else -1)
    country = parts.pop(0) if has_country else ""
    variants = []
    while parts and _is_variant(parts[0]):
        variants.append(parts.pop(0))
    if private:
        variants += private.split("-")
    return vector_of(["" if language.lower() == "und" else language, country, "_".join(variants), script])


@builtin
def tag(language: str, country: str, variant: str, script: str) -> str:
    parts = [language or "und", *filter(None, [script, country])]
    variants = variant.replace("-", "_").split("_") if variant else []
    while variants and _is_variant(variants[0]):
        parts.append(variants.pop(0))
    return "-".join(parts) + (_PRIVATE_VARIANT + "-".join(variants) if variants else "")


@builtin
def english_name(table: str, code: str) -> str:
    """The entry for a code among CLDR's `languages`, `territories` or `variants`, or else the code."""
    from babel import Locale

    return getattr(Locale("en"), table).get(code, code)


def parts_of(name: str) -> tuple[str, str, str]:
    """The language, script and country in a name such as `sr_Latn_RS`, `zh_Hant` or `en_GB`."""
    language, *rest = name.split("_")
    script = rest.pop(0) if rest and len(rest[0]) == 4 and rest[0].istitle() else ""
    return language, script, rest[0] if rest else ""


def data_of(name: str) -> Any:
    """Babel's `Locale` for a name, or for as much of it as CLDR has. A country implies its usual script."""
    from babel import Locale, core, localedata

    language, script, country = parts_of(name)
    if not script and (likely := core.get_global("likely_subtags").get(f"{language}_{country}")):
        script = parts_of(likely)[1]
    for parts in (language, script, country), (language, script), (language, country), (language,):
        if all(map(str.isalnum, parts)) and localedata.exists(known := "_".join(parts)):
            return Locale.parse(known)
    return None
