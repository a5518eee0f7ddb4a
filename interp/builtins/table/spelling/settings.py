"""A `Data_Formatter`, as Python sees it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from interp.builtins.table import guest
from interp.builtins.table.problems import illegal_argument

FormatName = tuple[str, str, str]
"""A `Date_Time_Formatter`: its kind, its pattern and its locale."""


@dataclass(frozen=True)
class Settings:
    """The fields are those of `Data_Formatter.Value`, in its order and with its defaults."""

    trim: bool = True
    leading_zeros: bool = False
    point: str | None = None
    group: str = ""
    exponent: bool = False
    date_time_formats: tuple[FormatName, ...] = (("default", "", ""),)
    date_formats: tuple[FormatName, ...] = (("ISO date", "", ""),)
    time_formats: tuple[FormatName, ...] = (("ISO time", "", ""),)
    true_texts: tuple[str, ...] = ("True", "true", "TRUE")
    false_texts: tuple[str, ...] = ("False", "false", "FALSE")
    prefer_comma: bool = False
    """Whether `1.234` is rather a thousand than one, where the point is not given."""

    @property
    def has_iso_dates(self) -> bool:
        return [name[0] for name in self.date_formats] == ["ISO date"]

    def formats(self, kind: str) -> tuple[FormatName, ...]:
        return {"Date": self.date_formats, "Time": self.time_formats, "Date_Time": self.date_time_formats}[kind]


def format_name(formatter: Any) -> FormatName:
    if type(formatter) is str:
        raise illegal_argument(f'To use the pattern "{formatter}", give it to `Data_Formatter.with_datetime_formats`.')
    if guest.type_name(formatter) != "Date_Time_Formatter":
        raise illegal_argument("The format of a date or time must be a Date_Time_Formatter.")
    kind, pattern, locale = guest.fields(formatter)
    return kind, pattern, locale


def settings_of(formatter: Any) -> Settings:
    trim, leading_zeros, point, group, exponent, *lists = guest.fields(formatter)
    point = point if type(point) is str else None
    if point is not None and len(point) != 1 or len(group) > 1:
        raise illegal_argument("The decimal point and the thousand separator must be single characters.")
    if point == group:
        raise illegal_argument("The decimal point and the thousand separator cannot be the same.")
    date_times, dates, times = (tuple(map(format_name, guest.items(formats))) for formats in lists[:3])
    trues, falses = (tuple(guest.items(texts)) for texts in lists[3:])
    if any(type(text) is not str for text in trues + falses):
        raise illegal_argument("The true and false values must be texts.")
    return Settings(trim, leading_zeros, point, group, exponent, date_times, dates, times, trues, falses)
