import pytest


def cases(*tables):
    lines = [line for table in tables for line in table.strip().splitlines()]
    return [tuple(part.strip().replace("⏎", "\n") for part in line.split("   ", 1)) for line in lines]


# In each, `self` is $0, `a` is $1 and `b` is $2.
CALLS = r"""
a + b                       $1.+($2)
-a                          $1.negate()
f (-1)                      @Core.f(-1)
if a then b                 $1.if_then($2)
if a then b else 1          $1.if_then_else($2, 1)
a.m.n 1 k=2 (j = 3)         $1.m().n(1, k=2, j=3)
(a.m 1) 2                   $1.m(1)(2)
a 1 ...                     $1(1, ...)
a ...                       $1(...)
a.b                         $1.b()
.take 2                     .take(2)
..Cons 1                    ..Cons(1)
[a, "x", 1.5]               [$1, 'x', 1.5]
"""

GLOBALS = r"""
f                           @Core.f()
f.g 1                       @Core.f().g(1)
main 1                      @Main.main(1)
Core.f 1                    @Core.f(1)
Core.to_text                @Core.to_text()
List.Cons 1 List.Nil        List::Cons(1, List::Nil)
Core.List.Nil.length        List::Nil.length()
ns.Lib.Core.List.Nil        List::Nil
ns.Lib.Core.f.g             @Core.f().g()
List.from a                 List.from($1)
f -> f                      (\f$3 -> $3)
"""

SHORTHANDS = r"""
(+ 1)                       (\_$3 -> $3.+(1))
(1 +)                       1.+()
(+)                         (\_$3 _$4 -> $3.+($4))
(_ -)                       (\_$3 _$4 -> $3.-($4))
(- _)                       (\_$3 _$4 -> $4.-($3))
f _ 2 k=_                   (\_$3 _$4 -> @Core.f($3, 2, k=$4))
f (_)                       (\_$3 -> @Core.f($3))
_ 1                         (\_$3 -> $3(1))
_.take _                    (\_$3 _$4 -> $3.take($4))
f _+1                       @Core.f((\_$3 -> $3.+(1)))
_ * 2 + 1                   (\_$3 -> $3.*(2)).+(1)
_.f.g                       (\_$3 -> $3.f()).g()
[_, 0]                      (\_$3 -> [$3, 0])
if _ then 1 else _          (\_$3 _$4 -> $3.if_then_else(1, $4))
case _ of _ -> 1            (\_$3 -> (case $3 of _ => 1))
_                           (\_$3 -> $3)
x -> ~y -> (z = x) -> y     (\x$3 ~y$4 z$5=$3 -> $4)
x ->⏎ y -> x                (\x$3 y$4 -> $3)
x -> x -> x                 (\_$3 x$4 -> $4)
\(x : Text) _ -> x          (\x$3:Text _$4 -> $3)
"""

BINDINGS = r"""
f <|⏎ x = a⏎ x              @Core.f().<|({x$3 = $1; $3})
f <|⏎ x =⏎  a⏎ x            @Core.f().<|({~x$3 = $1; $3})
f <|⏎ _ =⏎  a               @Core.f().<|({_$3 = $1})
f <|⏎ a = a + 1             @Core.f().<|({rec a$3 = $3.+(1)})
f <|⏎ go n = go n           @Core.f().<|({rec go$3 = (go\n$4 -> $3($4))})
f <|⏎ h = n -> n            @Core.f().<|({h$3 = (h\n$4 -> $4)})
f <|⏎ h n -> Text = n       @Core.f().<|({h$3 = (h\n$4 -> ($4 -h-> Text))})
"""

CHECKS = r"""
a : Text                        ($1 : Text)
a : List Text                   ($1 : List)
a : Text -> Text                ($1 : Function)
a : Text ! List                 ($1 : Text)
a : Text in List                ($1 : Text)
a : Text | (List | Integer)     ($1 : (Text|List|Integer))
a : Text & List | Integer       ($1 : ((Text&List)|Integer))
a : Any                         $1
a : Text | Any                  $1
a : Text & Any                  ($1 : Text)
"""

PATTERNS = r"""
case a of f -> f                                  (case $1 of $3 => $3)
case a of -3 -> 1                                 (case $1 of -3 => 1)
case a of 'a\n' -> 1                              (case $1 of 'a\n' => 1)
case a of n : Core.Text -> n                      (case $1 of $3:Text => $3)
case a of Text -> 1                               (case $1 of is Text => 1)
case a of Core -> 1                               (case $1 of is @Core => 1)
case a of List.Cons (-1) (List.Cons _:Text t) -> t    (case $1 of List::Cons(-1, List::Cons(_:Text, $3)) => $3)
"""


@pytest.mark.parametrize("source, ir", cases(CALLS, GLOBALS, SHORTHANDS, BINDINGS, CHECKS, PATTERNS))
def test_expression(lowered, show, source, ir):
    indented = source.replace("\n", "\n    ")
    (main,) = lowered(f"main a b =\n    0\n    {indented}").methods["main"]
    assert show(main.code.load().body.lines[1]) == ir


@pytest.mark.parametrize(
    "source, is_tail",
    [
        ("m = @Tail_Call f 1", True),
        ("m = @Tail_Call m", True),
        ("m a = @Tail_Call a 1", True),
        ("m -> Text = @Tail_Call f 1", True),
        ("m =\n    1\n    @Tail_Call f 1", True),
        ("m = case 1 of _ -> @Tail_Call f 1", True),
        ("m = [if 1 then @Tail_Call f 1]", True),
        ("m = [g (@Tail_Call f 1)]", True),
        ("m = [_ -> @Tail_Call f 1]", True),
        ("m =\n    @Tail_Call f 1\n    1", False),
        ("m =\n    _ = @Tail_Call f 1", False),
        ("m = [@Tail_Call f 1]", False),
        ("m = @Tail_Call f 1 + 1", False),
        ("m = (@Tail_Call f 1) : Text", False),
        ("m = [case 1 of _ -> @Tail_Call f 1]", False),
    ],
)
def test_tail_positions(compiled, show, source, is_tail):
    module, diagnostics = compiled(source)
    assert show(module.methods["m"][0].code.load()).count("tail ") == is_tail
    warning = "A @Tail_Call annotation was placed in a non-tail-call position."
    assert [each.message for each in diagnostics] == ([] if is_tail else [warning])


def test_host_names(lowered, show):
    source = "polyglot java import a.b.C as D\nm = case D.new of\n    D.MAX -> 1\n    _ : D.Inner -> 2"
    body = lowered(source).methods["m"][0].code.load().body
    assert show(body) == "(case <a.b.C>.new() of is <a.b.C.MAX> => 1; _:<a.b.C.Inner> => 2)"


def test_spans(lowered):
    code = lowered("m a =\n    x = Core.f.g a 0\n    x\n").methods["m"][0].code.load()
    call = code.body.lines[0].value
    assert (code.span, call.span, call.receiver.span) == ((1, 1, 3, 5), (2, 9, 2, 20), (2, 9, 2, 14))
