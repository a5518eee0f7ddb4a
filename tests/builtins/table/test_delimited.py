"""Delimited files: as people save them, and through both of the libraries that split them."""

import math
import random
from datetime import date

import pytest

import interp
from interp.builtins.table.formats import bulk, delimited_reading

CLEAN = "item,zip,price,sold\nTea,01234,1.5,2024-01-31\nCafé,99999,20.25,2024-02-29\n"
COLUMNS = {
    "item": ["Tea", "Café"],
    "zip": ["01234", "99999"],
    "price": [1.5, 20.25],
    "sold": [date(2024, 1, 31), date(2024, 2, 29)],
}
SEMICOLONS = CLEAN.replace(",", ";")
DESCRIBE = """path->
    table = Data.read path
    if table.is_error then table.catch.to_display_text else
        [table.columns.map (c-> [c.name, c.to_vector]), Warning.get_all table . map (w-> w.value.to_display_text)]
"""


@pytest.fixture(scope="module")
def describe():
    return interp.Context(jit=False).eval(DESCRIBE)


@pytest.fixture
def read(describe, tmp_path):
    """The columns and the warnings of a file's table, or the message of its error."""

    def read(content):
        path = tmp_path / "sample.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        result = describe(str(path))
        return (
            result if isinstance(result, str) else ({name: list(cells) for name, cells in result[0]}, list(result[1]))
        )

    return read


SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "declared": "sep=|\r\n" + CLEAN.replace(",", "|"),
    "marked": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n") + ",,,\n",
    "spaces": CLEAN.replace(",", ", "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "ending delimiters": CLEAN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_gives_the_clean_table(read, form):
    assert read(SAVED[form]) == (COLUMNS, [])


@pytest.mark.parametrize("content", ["Sales\n\n" + CLEAN, "Sales;;;\n" + SEMICOLONS, "Sales, 2024\n\n" + SEMICOLONS])
def test_a_title_is_skipped_and_named(read, content):
    columns, (warning,) = read(content)
    assert columns == COLUMNS
    assert "skipped: 'Sales" in warning


@pytest.mark.parametrize(
    ("content", "cells", "warning"),
    [
        ("a,b\n1,2\n3\n", [2, None], "line 3, table row 1) had too few columns"),
        ("a,b\n1,01/02/2024\n", ["01/02/2024"], "the day may come before the month"),
        ('a,b\n1,"1,250"\n', ["1,250"], "1,250 are in quotes"),
        ("a;b\nx;1,250\n", [1250], "1,250 was read as 1250"),
        ("a,b\n1,0.5\n2,9007199254740993\n", [0.5, 2.0**53], "9007199254740993"),
    ],
)
def test_doubts_are_reported(read, content, cells, warning):
    columns, (found,) = read(content)
    assert columns["b"] == cells
    assert warning in found


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1e-05", "2", "1.25E+03"], [1e-05, 2.0, 1250.0]),
        (["0.5", "inf", "-inf", "nan", ""], [0.5, math.inf, -math.inf, math.nan, None]),
        (["−3", "4"], [-3, 4]),
        (["12E3", "5E1"], ["12E3", "5E1"]),
        (["01e-05", "007"], ["01e-05", "007"]),
        (["nan", "inf"], ["nan", "inf"]),
    ],
)
def test_numbers_as_other_programs_write_them(read, cells, expected):
    columns, warnings = read("a,b\n" + "".join(f"1,{cell}\n" for cell in cells))
    assert (repr(columns["b"]), warnings) == (repr(expected), [])


def test_long_identifiers_keep_their_digits(read):
    assert read("a,b\n1,12345678901234567890123\n2,5\n") == ({"a": [1, 2], "b": ["12345678901234567890123", "5"]}, [])


def test_decimal_commas_make_points_separators(read):
    assert read("a;b\n1.250;0,5\n") == ({"a": [1250], "b": [0.5]}, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('a,b\n1,"x\n2,y\n', "never closed"),
        (b"PK\3\4", "workbook"),
        (CLEAN.encode("utf-16-le"), "UTF-16"),
    ],
)
def test_errors_name_the_cause(read, content, cause):
    assert cause in read(content)


ODD_CELLS = [
    "",
    " ",
    "007",
    "-01",
    "+3",
    " 4",
    "5 ",
    "1e3",
    "NaN",
    "inf",
    '"6"',
    '"a,b"',
    '"x\ny"',
    '" z "',
    ' "q"',
    '""',
]
ODD_CELLS += [
    '"a""b"',
    'c"d',
    "2024-1-05",
    "2024-02-30",
    "9007199254740993",
    "1,2",
    "\n",
    "True",
    "é",
    "\r",
    "1.",
    ".5",
]
ODD_CELLS += ["1\n\n2", '"a\n\nb"']


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_polars_and_csv_agree(read, monkeypatch, ending):
    """One odd cell, after the rows that the layout is taken from, in each kind of column."""
    generator, used = random.Random(ending), []
    in_bulk = bulk.read
    monkeypatch.setattr(bulk, "read", lambda *given: used.append(in_bulk(*given)) or used[-1])
    for odd in ODD_CELLS:
        for column in (0, 2) if ending == "\n" else (1, 3):
            rows = [[str(row), f"{row}.5", f"2024-01-{row + 1:02}", "text"] for row in range(8)]
            rows[generator.randrange(5, 8)][column] = odd
            content = ending.join(map(",".join, [list("abcd"), *rows])) + ending * generator.randrange(3)
            monkeypatch.setattr(delimited_reading, "HEAD", 1 << 16)
            expected = read(content)
            monkeypatch.setattr(delimited_reading, "HEAD", 100)
            assert repr(read(content)) == repr(expected), content
    assert sum(cells is not None for cells in used) > len(ODD_CELLS)


RAGGED_LINES = ["1", "2,2.5", "3,3.5,x,y", '4,4.5,"x,y",z', '"a,b"', "", ",", " ", ",,", "5,5.5,x,", "x,y,z,w", "1.5"]


@pytest.mark.parametrize("format", ["", "(..Delimited)", "(..Delimited keep_invalid_rows=False)"])
def test_polars_and_csv_agree_on_ragged_rows(tmp_path, monkeypatch, format):
    context = interp.Context(jit=False)
    context.eval("from Standard.Table import all")
    describe = context.eval(DESCRIBE.replace("Data.read path", f"Data.read path {format}"))
    generator, path, used = random.Random(format), tmp_path / "ragged.csv", []
    in_bulk = bulk.read
    monkeypatch.setattr(bulk, "read", lambda *given: used.append(in_bulk(*given)) or used[-1])
    for count in [1, 2, 3, 30] * 6:
        lines = [f"{row},{row}.5,text" for row in range(20)]
        for _ in range(count):
            lines.insert(generator.randrange(4, len(lines) + 1), generator.choice(RAGGED_LINES))
        ending = generator.choice(["\n", "\r\n"])
        path.write_bytes((ending.join(["a,b,c", *lines]) + ending * generator.randrange(2)).encode())
        results = []
        for head in 1 << 16, 100:
            monkeypatch.setattr(delimited_reading, "HEAD", head)
            results.append(repr(interp.to_python(describe(str(path)))))
        assert results[0] == results[1], lines
    assert len(used) == 24 and None not in used
