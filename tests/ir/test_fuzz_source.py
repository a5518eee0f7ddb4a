"""Any input gives IR or diagnostics. Set INTERP_FUZZ_EXAMPLES for a longer search."""

import os
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from interp.ir.diagnostics import format_diagnostic

fuzz = settings(max_examples=int(os.environ.get("INTERP_FUZZ_EXAMPLES", 150)), derandomize=True, deadline=None)

PROGRAM = r"""private
from ns.Lib import all hiding A, b
import ns.Lib.Core as C
export ns.Lib.Core
polyglot java import a.b.Host
## Doc.
   More.
@Builtin_Type
type Shape a
    Dot
    Box (w : Integer | Text = 1) h=w
        ~label : Text
    @that Text
    + : Shape -> Suspended Any -> Shape ! Text
    + self that -> Self = Self.Box -1 h=that.w
Text.from (that : Shape) n=0x1F = @Builtin_Method "key"
foreign python run a = '''
    return a
main x =
    go n ~acc = if n == 0 then acc else
        @Tail_Call go n-1 (acc * 2.5) ...
    y = [_, 'a\n', ..Dot] . map (+ 1)
        . fold 0 \a (b : Text) -> a+b
    f y
        x
    case go x y of
        List.Cons (n : Integer) _ -> n : Host
        _ -> f .name z-> z
"""
PIECES = re.findall(r"\n *| +|\w+|->|\.+|.", PROGRAM)
WORDS = sorted({*PIECES, *r'SKIP FREEZE self project """ <| & ; \ { ` # é 1e3'.split(), "\t", "\r", "\0", "\u00a0"})


def check(compiled, source):
    module, diagnostics = compiled(source)
    assert module.name == "Main"
    text = source if isinstance(source, str) else source.decode(errors="replace")
    for diagnostic in diagnostics:
        first_line, first_column, last_line, last_column = diagnostic.span
        assert (1, 1) <= (first_line, first_column) <= (last_line, last_column)
        assert " | " in format_diagnostic(diagnostic, "Main.enso", text)


def test_the_program_to_damage_is_sound(compiled):
    assert compiled(PROGRAM)[1] == ()


def test_every_stage_of_typing_a_program(compiled):
    for end in range(len(PROGRAM)):
        check(compiled, PROGRAM[:end])


@fuzz
@given(st.lists(st.tuples(st.integers(0, len(PIECES)), st.integers(0, 3), st.sampled_from(["", *WORDS])), max_size=12))
def test_damaged_program(compiled, edits):
    pieces = list(PIECES)
    for index, removed, inserted in edits:
        pieces[index : index + removed] = [inserted]
    check(compiled, "".join(pieces))


@fuzz
@given(
    st.sampled_from(["", "m = ", "m =\n    ", "type T\n    ", "m = case 1 of\n    "]),
    st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(["", " "])).map("".join), max_size=20),
)
def test_token_soup(compiled, start, words):
    check(compiled, start + "".join(words))


@fuzz
@given(st.text() | st.binary())
def test_arbitrary_input(compiled, source):
    check(compiled, source)
