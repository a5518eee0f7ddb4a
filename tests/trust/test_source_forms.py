"""A program runs the same however an editor saved it."""

import codecs

import pytest

SOURCE = '''\
from Standard.Base import all

## A doc comment
   of two lines.
type Želva
    Malá věk

main =
    note = """
        první
        druhý
    case Želva.Malá 3 of  # 🐢
        Želva.Malá věk ->
            IO.println [věk, note.length]
            IO.println note
'''
PRINTED = "[3, 11]\nprvní\ndruhý\n"

SAME = {
    "clean": SOURCE.encode(),
    "CRLF": SOURCE.replace("\n", "\r\n").encode(),
    "CR": SOURCE.replace("\n", "\r").encode(),
    "byte-order mark": SOURCE.encode("utf-8-sig"),
    "tabs": SOURCE.replace("    ", "\t").encode(),
    "no final newline": SOURCE.rstrip().encode(),
    "blank lines around": f"\n  \n{SOURCE}\n\n".encode(),
    "all at once": SOURCE.replace("    ", "\t").replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
}
REFUSED = {
    "Windows-1250": SOURCE.encode("cp1250", "replace"),
    "UTF-16": codecs.BOM_UTF16_LE + SOURCE.encode("utf-16-le"),
}


@pytest.mark.parametrize("form", SAME)
def test_runs_like_the_clean_file(run_file, tmp_path, form):
    (path := tmp_path / "Main.enso").write_bytes(SAME[form])
    assert [run_file(path), run_file(path)] == [(0, PRINTED, "")] * 2  # the second run reads the cache


@pytest.mark.parametrize("form", REFUSED)
def test_other_encodings_are_named_as_the_cause(run_file, tmp_path, form):
    (path := tmp_path / "Main.enso").write_bytes(REFUSED[form])
    status, out, err = run_file(path)
    assert (status, out) == (1, "") and "not valid UTF-8" in err


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "cs_CZ.ISO-8859-2"])
def test_a_path_beyond_ascii_in_any_locale(command, tmp_path, locale):
    (path := tmp_path / "složka 🐢" / "Želva.enso").parent.mkdir()
    path.write_bytes(SAME["all at once"])
    assert command(path, env={"LC_ALL": locale, "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}) == (0, PRINTED, "")
