"""The builtins of `Date_Time_Formatter`. A format is passed as its kind, its pattern and its locale."""

from __future__ import annotations

from interp.builtins.time import atoms, fields, zones
from interp.builtins.time.calendar import NANOS_PER_SECOND, SECONDS_PER_DAY, TimeProblem, time_error
from interp.builtins.time.formats import Format, Mismatch, compiled
from interp.builtins.time.patterns import PatternProblem
from interp.framework.directives import apart, inline, known, pure
from interp.framework.nodes import BranchProfile, Memo
from interp.nodes.primitives import Helper, builtin
from interp.nodes.sites import Place
from interp.nodes.world import BASE, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from interp.builtins.time.fields import Found, Moment

_LABELS = {"simple": "", "iso_week": "(ISO week date) ", "java": "(Java date-time pattern) "}
_LONGEST_QUOTE = 64
_FORMATS_LISTED = 3


@pure
def _format_or_problem(kind: str, pattern: str, locale: str) -> Format | str:
    try:
        return compiled(kind, pattern, locale)
    except PatternProblem as problem:
        return str(problem)


@apart
@inline
def _for_any_format(formatter: Any, form: Any, name: tuple[str, str, str], argument: Any) -> Any:
    return formatter.use(form, name, argument)


def _suspicious(world: World, value: object, messages: tuple[str, ...]) -> object:
    for message in messages:
        warning = world.atom("Data.Time.Errors.Suspicious_Date_Time_Format.Warning", message)
        value = world.invoke(world.type(BASE + "Warning.Warning"), "attach", warning, value)
    return value


class Formatter(Helper):
    """What one site does with a format. It is compiled for the few that the site has met, or else as a stencil."""

    def __init__(self, place: Place) -> None:
        self.world = place.world
        self.formats = Memo(_format_or_problem, _FORMATS_LISTED, place.root.report_polymorphism)
        self.invalid = BranchProfile()

    def run(self, name: tuple[str, str, str], argument: Any) -> Any:
        form = self.formats.get(name)
        if known(form) and (type(form) is str or form.is_short):
            return self.use(form, name, argument)
        return _for_any_format(self, form, name, argument)

    def use(self, form: Any, name: tuple[str, str, str], argument: Any) -> Any:
        raise NotImplementedError


class Maker(Formatter):
    def use(self, form: Any, name: tuple[str, str, str], argument: None) -> Any:
        if type(form) is str:
            return _malformed(self.world, name[0], form)
        formatter = self.world.atom_of(atoms.FORMATTER, name)
        return _suspicious(self.world, formatter, form.doubts) if form.doubts else formatter


def _malformed(world: World, kind: str, message: str) -> object:
    if kind == "java":
        return world.illegal_argument(message)
    return world.error("Data.Time.Errors.Date_Time_Format_Parse_Error.Error", message)


class Printer(Formatter):
    def use(self, form: Format, name: tuple[str, str, str], moment: Moment) -> Any:
        lacking = form.root.lacking(moment)
        if lacking is not None:
            self.invalid.enter()
            return time_error(self.world, "Unsupported field: " + lacking)
        return form.root.print(moment)


class Parser(Formatter):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.zones = zones.Known(place)

    def use(self, form: Format, name: tuple[str, str, str], request: tuple[str, str]) -> Any:
        target, text = request
        try:
            value = self._value(target, form, form.read(text, self.invalid))
        except TimeProblem as problem:
            self.invalid.enter()
            return _unparsed(self.world, name, text, problem)
        return _suspicious(self.world, value, form.assumptions) if form.assumptions else value

    def _value(self, target: str, form: Format, found: Found) -> Any:
        world, invalid = self.world, self.invalid
        if target == "Time_Of_Day":
            return world.atom_of(atoms.TIME_OF_DAY, (fields.resolve_time(found, invalid),))
        day = fields.resolve_date(found, form.strict, form.fills_in, invalid)
        if target == "Date":
            return world.atom_of(atoms.DATE, (day,))
        nanos = fields.resolve_time(found, invalid)
        local = day * SECONDS_PER_DAY + nanos // NANOS_PER_SECOND
        offset, zone = fields.OFFSET_SECONDS.get(found), fields.ZONE_ID.get(found)
        if zone is None:
            zone = zones.system() if offset is None else self.zones.id_of_offset(offset)
        fixed = self.zones.fixed_offset(zone)
        offset = fixed if offset is None else offset  # it fixes the instant even when a zone is named too
        second = zones.instant(zone, local, None) if offset is None else local - offset
        return atoms.date_time(world, second, nanos % NANOS_PER_SECOND, zone, fixed)


def _unparsed(world: World, name: tuple[str, str, str], text: str, problem: TimeProblem) -> object:
    quote = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    cause = problem if isinstance(problem, Mismatch) else f": {problem}"
    expected = f"(Expected date/time format: {describe(*name[:2])})"
    return time_error(world, f"Text '{quote}' could not be parsed{cause} {expected}")


@builtin
@inline
def new(maker: Maker, kind: str, pattern: str, locale: str) -> object:
    return maker.run((kind, pattern, locale), None)


@builtin
def describe(kind: str, pattern: str) -> str:
    return _LABELS.get(kind, f"({kind}) ") + pattern


@builtin
@inline
def show(
    printer: Printer,
    kind: str,
    pattern: str,
    locale: str,
    day: int | None,
    nanos: int | None,
    offset: int | None,
    zone: str | None,
) -> object:
    """The parts that the value lacks are `Nothing`."""
    return printer.run((kind, pattern, locale), (day, nanos, offset, zone))


@builtin
@inline
def parse(parser: Parser, kind: str, pattern: str, locale: str, target: str, text: str) -> object:
    """`target` names the type of the result."""
    return parser.run((kind, pattern, locale), (target, text))
