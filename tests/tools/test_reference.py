"""`interp doc`."""

from pathlib import Path

from interp.syntax import parse
from interp.tools import doc, reference

SOURCE = """
## A tally.

   It only grows.
type Tally
    private Impl count

    ## One more.
    add self (by : Integer = 1) ~note=Nothing = Tally.Impl self.count+by+note

    private secret = 1
"""


def test_pages_hold_what_is_public(write_enso, tmp_path):
    assert doc.main(["--project", str(write_enso(SOURCE, "Tallies.enso")), "-o", str(tmp_path / "out")]) == 0
    assert "(Tallies.md)" in (tmp_path / "out" / "index.md").read_text()
    assert (tmp_path / "out" / "Tallies.md").read_text() == (
        "# Tallies\n\n## `Tally`\n\n```enso\ntype Tally\n```\n\nA tally.\n\nIt only grows.\n\n"
        "### `Tally.add`\n\n```enso\nTally.add self (by : Integer = 1) ~note=Nothing\n```\n\nOne more.\n"
    )


def test_one_method_of_the_library(capsys):
    assert doc.main(["Vector.fold"]) == 0
    module, heading, comment, *_ = capsys.readouterr().out.splitlines()
    assert (module, heading.split()[:2]) == ("Standard.Base.Data.Vector", ["Vector.fold", "self"])
    assert comment.strip()


def test_public_types_and_methods_of_the_library_are_documented():
    """Conversions, and overrides of how a value prints, speak for themselves."""
    public = []
    for path in (Path(__file__).parents[2] / "stdlib").rglob("*.enso"):
        module = parse(text := path.read_text(encoding="utf-8"))
        if not module.private and "Internal" not in path.parts:
            public += [
                entry for entry in reference.flattened(reference.entries(module, text)) if not entry.node.private
            ]
    plain = (".from", ".to_text", ".to_display_text")
    assert len(public) > 1000
    assert [
        each.name for each in public if not (each.doc or each.kind == "constructor" or each.name.endswith(plain))
    ] == []


def test_a_word_is_sought_in_descriptions(command):
    outcome = command("doc", "sum")
    assert outcome.status == 0 and "Vector.compute ..Sum" in outcome.out


def test_every_word_must_be_found_and_none_is_a_pattern(write_enso, capsys):
    project = ["--project", str(write_enso(SOURCE))]
    assert doc.main([*project, "GROW", "(tally"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == ["  Tally", "      A tally."]
    assert [doc.main([*project, *words]) for words in (["grow", "more"], ["*"])] == [1, 1]


def test_misspelt_name(write_enso, capsys):
    assert doc.main(["--project", str(write_enso(SOURCE)), "Tally.ad"]) == 1
    assert capsys.readouterr().err == "Nothing is called Tally.ad. Did you mean `Tally.add`?\n"
