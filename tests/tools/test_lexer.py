"""The Pygments lexer."""

import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from interp.tools.lexer import EnsoLexer

SOURCE = '''\
## A doc comment,
   on two lines.
f x = if x.all then 0x1F else ..Some  # """
poem = """First
    if not code
g = @Tail_Call 'a\\'b'
'''


def test_the_entry_point_gives_the_lexer():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert EntryPoint("enso", project["entry-points"]["pygments.lexers"]["enso"], "pygments.lexers").load() is EnsoLexer


def test_kinds_of_token():
    kinds = {text.strip(): kind for kind, text in EnsoLexer().get_tokens(SOURCE)}
    expected = {"on two lines.": Comment, "if": Keyword, "all": Name, "0x1F": Number, "..Some": Name.Class}
    expected |= {"poem": Name, "if not code": String, "=": Operator, "@Tail_Call": Name.Decorator, "'a\\'b'": String}
    assert {text: kinds[text] for text in expected} == expected


@settings(max_examples=200, deadline=None)
@given(st.text("ab A1.#\"'\\\n\r\f\u2028\u00a0=({@é"))
def test_no_text_is_lost(text):
    tokens = list(EnsoLexer().get_tokens_unprocessed(text))
    assert "".join(piece for _, _, piece in tokens) == text
    assert all(text.startswith(piece, at) for at, _, piece in tokens)
