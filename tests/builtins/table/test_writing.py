"""Writing tables in each format, and what a failure leaves."""

import pytest

import interp
from interp.builtins.table.formats import delimited_writing

DEFINITIONS = (
    "from Standard.Table import all",
    """table = Table.new [["text", [' a,"b"\\n', "007"]], ["n", [0.1^9, Nothing]], ["day", [Date.new 24, Nothing]]]""",
    'recent = table.set [Date.new 2024 2 29, Nothing] "day"',
    "cells table = (if table.is_a Table then table else table.sheet 1).columns.map .to_vector . pretty",
)


@pytest.fixture(scope="module")
def context():
    context = interp.Context(jit=False)
    for definition in DEFINITIONS:
        context.eval(definition)
    return context


@pytest.fixture
def evaluate(context, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return context.eval


@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "xlsx", "xls"])
def test_what_is_written_and_appended_is_read_back(evaluate, extension):
    evaluate(f'recent.write "t.{extension}"')
    evaluate(f'recent.reorder_columns "n" . write "t.{extension}" on_existing_file=..Append')
    assert evaluate(f'cells (Data.read "t.{extension}")') == evaluate("cells (recent.union recent)")


def test_json_is_the_text_of_to_json(evaluate, tmp_path):
    evaluate("""wide = table.set [2^60, 1] "big" . set [True, Nothing] 'fl"ag' . set [1.5, 2.0] "x" . set [[1], "y"]""")
    evaluate('wide.take 0 . write "t.json"')
    evaluate('wide.write "t.json" on_existing_file=..Append')
    assert (tmp_path / "t.json").read_text() == evaluate("wide.to_json")


def test_appending_follows_the_marks_of_the_file(evaluate, tmp_path):
    (tmp_path / "t.csv").write_bytes(b"a;b\r\nx;0,5")
    evaluate('Table.new [["b", [1.5]], ["a", ["y"]]] . write "t.csv" on_existing_file=..Append')
    assert (tmp_path / "t.csv").read_bytes() == b"a;b\r\nx;0,5\r\ny;1,5\r\n"


def test_several_files_make_one_table(evaluate):
    evaluate('["a.csv", "b.parquet"].each recent.write')
    paths = evaluate('Data.read_many ["a.csv", "b.parquet"] . at "Path" . to_vector')
    assert list(paths) == ["a.csv", "a.csv", "b.parquet", "b.parquet"]


@pytest.mark.parametrize(
    ("name", "action", "cause"),
    [
        ("t.csv", 'table.remove_columns "n" . write file on_existing_file=..Append', "Missing from new data: [n]"),
        ("t.csv", 'table.set "é" . write file (..Delimited encoding=Encoding.ascii) on_problems=..Report_Error', "cod"),
        ("t.csv", "Data.read file ..Parquet", "is corrupted"),
        ("t.parquet", 'table.set "x" "n" . write file on_existing_file=..Append', "The column n should be"),
        ("t.parquet", 'table.set [1, "x"] "n" . write file', "cast it to Char"),
    ],
)
def test_a_failure_leaves_the_old_content(evaluate, tmp_path, name, action, cause):
    evaluate(f'file = table.write "{name}"')
    before = (tmp_path / name).read_bytes()
    assert cause in evaluate(f"({action}).catch.to_display_text")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_an_xls_file_from_elsewhere_gets_a_backup(evaluate, tmp_path):
    import xlwt

    book = xlwt.Workbook()
    book.add_sheet("Old").write(0, 0, "kept")
    book.save(tmp_path / "t.xls")
    before = (tmp_path / "t.xls").read_bytes()
    assert evaluate('(recent.write "t.xls" on_existing_file=..Overwrite).has_warnings')
    assert (tmp_path / "t.xls.bak").read_bytes() == before
    assert evaluate('Data.read "t.xls" (..Sheet "Old") . first_value') == "kept"


@pytest.mark.parametrize("texts", ["""['a,b', 'q"', 'x\\ny', 'x\\ry', 'é;', Nothing]""", "['', ' a', 'b\\t', 'c']"])
@pytest.mark.parametrize("more", ["", " . add_row_number"])
def test_polars_quotes_as_we_do(evaluate, monkeypatch, texts, more):
    source = f"Table.new [['t', {texts}]]{more} . to_csv"
    written = evaluate(source)
    monkeypatch.setattr(delimited_writing, "_polars_can_quote", lambda *_: False)
    assert written == evaluate(source)
