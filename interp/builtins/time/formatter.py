"""The builtins of `Date_Time_Formatter`. A format is passed as its kind, its pattern and its locale."""

from __future__ import annotations

from interp.builtins.time import atoms, fields
from interp.builtins.time.calendar import NANOS_PER_SECOND, SECONDS_PER_DAY, TimeProblem, time_error
from interp.builtins.time.fields import OFFSET, ZONE, Moment
from interp.builtins.time.formats import Format, Mismatch, compiled
from interp.builtins.time.patterns import PatternProblem
from interp.nodes.primitives import builtin
from interp.nodes.world import BASE, World

_LABELS = {"simple": "", "iso_week": "(ISO week date) ", "java": "(Java date-time pattern) "}
_LONGEST_QUOTE = 64


def _suspicious(world: World, value: object, messages: list[str]) -> object:
    for message in messages:
        warning = world.atom("Data.Time.Errors.Suspicious_Date_Time_Format.Warning", message)
        value = world.invoke(world.type(BASE + "Warning.Warning"), "attach", warning, value)
    return value


@builtin
def new(world: World, kind: str, pattern: str, locale: str) -> object:
    try:
        doubts = compiled(kind, pattern, locale).doubts
    except PatternProblem as problem:
        if kind == "java":
            return world.illegal_argument(str(problem))
        return world.error("Data.Time.Errors.Date_Time_Format_Parse_Error.Error", str(problem))
    return _suspicious(world, atoms.make(world, "Date_Time_Formatter", kind, pattern, locale), doubts)


@builtin
def describe(kind: str, pattern: str) -> str:
    return _LABELS.get(kind, f"({kind}) ") + pattern


@builtin
def show(
    world: World, kind: str, pattern: str, locale: str, day: object, nanos: object, offset: object, zone: object
) -> object:
    """The parts that the value lacks are `Nothing`."""
    moment = Moment() if zone is None else Moment({OFFSET: offset, ZONE: zone})
    if isinstance(day, int):
        moment.on(day)
    if isinstance(nanos, int):
        moment.at(nanos)
    try:
        return compiled(kind, pattern, locale).root.print(moment)
    except TimeProblem as problem:
        return time_error(world, problem)


def _value(world: World, target: str, form: Format, text: str) -> object:
    found = form.read(text)
    if target == "Time_Of_Day":
        return atoms.make(world, target, fields.resolve_time(found))
    day = fields.resolve_date(found, form.strict, form.fills_in)
    if target == "Date":
        return atoms.make(world, target, day)
    second, nano = divmod(fields.resolve_time(found), NANOS_PER_SECOND)
    epoch_second, zone = fields.resolve_instant(found, day * SECONDS_PER_DAY + second)
    return atoms.date_time(world, epoch_second, nano, zone)


@builtin
def parse(world: World, kind: str, pattern: str, locale: str, target: str, text: str) -> object:
    """`target` names the type of the result."""
    form = compiled(kind, pattern, locale)
    try:
        return _suspicious(world, _value(world, target, form, text), form.assumptions)
    except TimeProblem as problem:
        quote = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
        cause = problem if isinstance(problem, Mismatch) else f": {problem}"
        expected = f"(Expected date/time format: {describe(kind, pattern)})"
        return time_error(world, f"Text '{quote}' could not be parsed{cause} {expected}")
