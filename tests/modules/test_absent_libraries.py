"""The libraries that Enso's IDE imports and interp does not have."""

HEADER = """
from Standard.Base import all
from Standard.AWS import all
from Standard.Geo import all
from Standard.Snowflake.Connection import Details
import Standard.Examples
import Standard.Visualization.Widgets as W
"""


def test_their_imports_compile_nothing(box):
    box.base(Main="")
    box.project(Main=HEADER + "main = 1")
    assert box.messages() == []
    assert box.run() == ["Main"]


def test_using_one_names_the_library(run_enso, tier):
    uses = "[Examples.welcome, W.get 1, Details.Login 'a', Standard.Image.read 'x']"
    outcome = run_enso(f"{HEADER}main = {uses}.each (use-> IO.println use.catch.message)", **tier)
    assert outcome.lines == [
        f"interp does not have the library Standard.{name.split('.')[0]}, so `Standard.{name}` cannot be used."
        for name in (
            "Examples.welcome",
            "Visualization.Widgets.get",
            "Snowflake.Connection.Details.Login",
            "Image.read",
        )
    ]


def test_an_unknown_name_lists_those_that_were_opened(run_enso):
    outcome = run_enso(HEADER + "main = S3.list_buckets")
    assert "It may be from a library that interp does not have: Standard.AWS, Standard.Geo." in outcome.err


def test_a_misspelt_library_is_still_an_error(run_enso):
    assert "No library is called Standard.Snowflak." in run_enso("import Standard.Snowflak\nmain = 1").err
