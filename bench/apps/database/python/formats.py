"""Reading CSV, and the ways of printing a result."""

import csv
import json

from values import display


def read_csv(text):
    return [[field or None for field in record] for record in csv.reader(text.splitlines()) if record]


def count_of(count, noun):
    return f"{count} {noun}{'' if count == 1 else 's'}"


def grid_line(widths, values):
    def cell(value, width):
        return display(value).rjust(width) if type(value) in (int, float) else display(value).ljust(width)

    return " | ".join(map(cell, values, widths)).rstrip()


def grid(headings, rows):
    widths = [max(len(display(value)) for value in column) for column in zip(headings, *rows, strict=True)]
    rule = "-+-".join("-" * width for width in widths)
    body = [grid_line(widths, row) for row in rows]
    return [grid_line(widths, headings), rule, *body, f"({count_of(len(rows), 'row')})"]


def csv_field(value):
    text = "" if value is None else display(value)
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def separated(headings, rows):
    return [",".join(map(csv_field, row)) for row in [headings, *rows]]


def json_member(heading, value):
    return f"{json.dumps(heading)}: {json.dumps(value) if value is None or isinstance(value, str) else display(value)}"


def json_lines(headings, rows):
    return ["{" + ", ".join(map(json_member, headings, row)) + "}" for row in rows]


FORMATS = {"grid": grid, "csv": separated, "json": json_lines}
