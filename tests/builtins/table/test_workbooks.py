"""Workbooks: what another library finds in those that are written, and the limits on those that are read."""

import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
import xlsxwriter

import interp
from interp.builtins.table.formats import workbooks

IMPORTS = "from Standard.Table import all\n"
COLUMNS = (
    r"""["text", ["=1+1", ' a\r\n\u0001_x0041_']]""",
    '["float", [0.1+0.2, Nothing]]',
    '["id", [2^60+1, 7]]',
    '["day", [Date.new 2024 2 29, Date.new 1850]]',
    '["at", [Date_Time.new 2024 1 2 3 4 5, Time_Of_Day.new 6 7]]',
)
TABLE = f"Table.new [{', '.join(COLUMNS)}]"


@pytest.fixture(scope="module")
def context():
    context = interp.Context(jit=False)
    context.eval(IMPORTS)
    return context


@pytest.fixture
def report(tmp_path):
    """A workbook with a formula, a shape and a named range."""
    path = tmp_path / "report.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Report")
        sheet.write_row("A1", ["n", "twice"], book.add_format({"bold": True}))
        sheet.write("A2", 21)
        sheet.write_formula("B2", "=A2*2", None, 42)
        sheet.insert_textbox("H1", "Keep me")
        book.define_name("Input", "=Report!$A$1:$A$3")
    return path


def message_of(context, source, path):
    return context.eval(f"path-> ({source}).catch.to_display_text")(str(path))


@pytest.mark.parametrize("is_new", [True, False])
def test_cells_keep_their_values_and_text_stays_text(context, report, is_new):
    if is_new:
        report.unlink()
    texts = context.eval(f"path-> ({TABLE}).write path (..Sheet 'Out') . read (..Sheet 'Out') . at 0 . to_vector")
    assert list(texts(str(report))) == ["=1+1", " a\r\n\x01_x0041_"]
    first, second = openpyxl.load_workbook(report)["Out"].iter_rows(min_row=2)
    assert first[0].data_type == "s"
    assert [cell.value for cell in first[1:]] == [
        0.1 + 0.2,
        str(2**60 + 1),
        datetime(2024, 2, 29),
        datetime(2024, 1, 2, 3, 4, 5),
    ]
    assert [cell.value for cell in second[1:]] == [None, 7, str(date(1850, 1, 1)), time(6, 7)]


def test_the_rest_of_a_workbook_is_kept(context, report):
    shape = zipfile.ZipFile(report).read("xl/drawings/drawing1.xml")
    context.eval("path-> (Table.new [['m', [5, 6]]]).write path (..Range 'Input')")(str(report))
    assert zipfile.ZipFile(report).read("xl/drawings/drawing1.xml") == shape
    sheet = openpyxl.load_workbook(report)["Report"]
    assert list(sheet.values) == [("m", "twice"), (5, "=A2*2"), (6, None)]
    assert sheet["A1"].font.bold
    assert openpyxl.load_workbook(report, data_only=True)["Report"]["B2"].value == 42


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("(Table.new [['m', [1, 2, 3]]]).write path (..Range 'Input')", "room for 3 rows"),
        ("(Table.new [['m', ['x'*40000]]]).write path", "32,767 characters"),
        ("(Table.new [['m', [1]]]).write path (..Sheet 'a/b')", "A sheet's name"),
        ("Data.read path (..Sheet 'Other')", "The sheets are: Report"),
    ],
)
def test_a_failure_leaves_the_file(context, report, source, cause):
    before = report.read_bytes()
    assert cause in message_of(context, source, report)
    assert report.read_bytes() == before
    assert [path.name for path in report.parent.iterdir()] == [report.name]


def test_a_sheet_that_spans_too_many_cells_is_refused(context, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "sparse.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD9000", 2)
    assert "9,000 rows by 16,384 columns" in message_of(context, "Data.read path", path)


def test_an_archive_that_unpacks_too_far_is_refused(context, report, monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_UNPACKED_BYTES", 1000)
    assert "would unpack to more than" in message_of(context, "Data.read path", report)


def test_a_cut_file_is_refused(context, report):
    report.write_bytes(report.read_bytes()[:2000])
    assert "not a whole xlsx workbook" in message_of(context, "Data.read path", report)


def test_a_title_and_errors_are_reported(context, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "titled.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Sales")
        sheet.write_row("A3", ["a", "b", "c"])
        sheet.write_row("A4", [1, 2])
        sheet.write_formula("C4", "=1/0", None, "#DIV/0!")
    warnings = context.eval("path-> Warning.get_all (Data.read path ..Sheet) . map (w-> w.value.message) . join")(
        str(path)
    )
    assert "skip_rows=2" in warnings
    assert "#DIV/0!" in warnings
