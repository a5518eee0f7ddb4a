"""Turns the words after the file into the arguments of `main`."""

from __future__ import annotations

from interp.ir import tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.nodes.code import Code
    from interp.session import Session

_SYSTEM = "Standard.Base.System"


class WrongUsage(Exception):
    """The words do not fit the parameters."""


def arguments_for(session: Session, main: Code, words: tuple[str, ...]) -> list[int | str]:
    parameters = main.parameters[1:]
    if not parameters and _reads_raw_words(session, main):
        return []
    missing = [f"`{parameter.name}`" for parameter in parameters[len(words) :] if parameter.default is None]
    if missing or len(words) > len(parameters):
        problem = (
            f"no value was given for {', '.join(missing)}"
            if missing
            else f"unexpected argument {words[len(parameters)]}"
        )
        usage = " ".join([each.name if each.default is None else f"[{each.name}]" for each in parameters])
        raise WrongUsage(f"interp run: error: {problem}. `main` takes{f': {usage}' if usage else ' no arguments.'}")
    return [_value(word, _declared(main, index)) for index, word in enumerate(words)]


def _value(word: str, types: set[str]) -> int | str:
    """As in Enso, a word is an integer only if it fits 32 bits, unless the parameter says what it wants."""
    digits = word[1:] if word.startswith(("-", "+")) else word
    is_number = bool(types & {"Integer", "Number"})
    if not (digits.isascii() and digits.isdecimal()) or ("Text" in types and not is_number):
        return word
    return int(word) if is_number or (len(digits) < 20 and -(2**31) <= int(word) < 2**31) else word


def _declared(main: Code, index: int) -> set[str]:
    """The names of the types in a parameter's ascription, or else in its part of the signature."""
    if (check := main.parameters[index + 1].check) is not None:
        return _names_in(check)
    parts = main.definition.metadata.load().signature.split("->")[:-1]
    return {name.strip(" ()").rpartition(".")[2] for name in parts[index].split("|")} if index < len(parts) else set()


def _names_in(check: Any) -> set[str]:
    if isinstance(check, tree.IsType):
        return {getattr(check.type, "name", "")}
    return set().union(*map(_names_in, check.members))


def _reads_raw_words(session: Session, main: Code) -> bool:
    from interp.ir.references import references

    loader = session.loader
    names = [name for name in loader.reached(main.module.qualified_name) if "arguments" in loader.source(name)]
    return any((_SYSTEM, "arguments") in references(loader.module(name)) for name in names)
