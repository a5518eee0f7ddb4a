import pytest

from interp.syntax import parse


def cases(table):
    return [tuple(part.strip() for part in line.split("  ", 1)) for line in table.strip().splitlines()]


LEVELS = r"""
a + b * c           (a + (b * c))
a - b - c           ((a - b) - c)
2^3^2               ((2 ^ 3) ^ 2)
a || b && c         ((a || b) && c)
a < b == c          ((a < b) == c)
f <| a == b         ((f <| a) == b)
f <| g <| x         (f <| (g <| x))
x |> f |> g         ((x |> f) |> g)
x |> f <| y         ((x |> f) <| y)
f <| x |> g         (f <| (x |> g))
f >> g << h         ((f >> g) << h)
a ++ b * c          (a ++ (b * c))
a <*> b + c         ((a <*> b) + c)
a <> b + c          (a <> (b + c))
a ^ b $ c           (a ^ (b $ c))
a |-> b |-> c       (a |-> (b |-> c))
x : A | B & C ! E   (x : ((A | (B & C)) ! E))
"""

SPACING = r"""
a+b * c             (a + (b * c))
f a + b             ((f a) + b)
f a+b c             (f (a + b) c)
f a+b * c           (f (a + (b * c)))
a.f b.g             (a.f b.g)
a . f b . g         (a.f b).g
f a . g             (f a).g
a+b . f             (a + b).f
a + b . f           (a + b.f)
a+b.f               (a + b.f)
a == b . not        (a == b.not)
f x:T               (f (x : T))
a +b                (a (+ b))
a .f                (a .f)
f 1+ xs             (f (1 +) xs)
f x-> x + 1 . g     (f (x -> (x + 1.g)))
f x->x+1 y          (f (x -> (x + 1)) y)
x -> y -> x         (x -> (y -> x))
"""

MINUS = r"""
f -1                (f -1)
n-1                 (n - 1)
n - 1               (n - 1)
-3.abs              -3.abs
-2^2                (-2 ^ 2)
(-3.abs)            -3.abs
f (-3.abs)          (f (neg 3.abs))
a -b                (a (neg b))
-x.abs              (neg x.abs)
-x^2                ((neg x) ^ 2)
-f x                ((neg f) x)
- x                 (- x)
a+-b                (a + (neg b))
n==-1               (n == (neg 1))
a*-b                (a *- b)
[1,-2]              [1, -2]
"""

SECTIONS_AND_ARGUMENTS = r"""
(+)                 (+)
(1 +)               (1 +)
(+ 1 * 2)           (+ (1 * 2))
(+1 * 2)            ((+ 1) * 2)
.f.g                .f.g
.take 2             (.take 2)
x.+ 1               (x.+ 1)
f x=1 y             (f x=1 y)
f n=-1              (f n=-1)
f x=a+b * c         ((f x=(a + b)) * c)
f (x = g 1)         (f x=(g 1))
f on=x-> g x        (f on=(x -> (g x)))
f 1 ...             (f 1 ...)
f (..Some 1) ..No   (f (..Some 1) ..No)
~x -> x             (~x -> x)
@Tail_Call f x . g  (@Tail_Call (f x).g)
@Tail_Call f x + 1  ((@Tail_Call (f x)) + 1)
"""

FORMS = r"""
if a then b else c + 1                  (if a b (c + 1))
if a then if b then c else d            (if a (if b c d))
if a then if b then c else d else e     (if a (if b c d) e)
if if a then b else c then d            (if (if a b c) d)
f (if a then b) else                    (f (if a b) else)
1 + if a then x -> b else c             (1 + (if a (x -> b) c))
[if a then b else c, d]                 [(if a b c), d]
case x of Some y -> z -> y              (case x of (Some y) => (z -> y))
\a (b : T) ~c=1 -> a + b                (\a b:T ~c=1 -> (a + b))
FREEZE f x                              (f x)
f then else of as all hiding type from  (f then else of as all hiding type from)
"""


@pytest.mark.parametrize(
    "source, grouped",
    [case for table in (LEVELS, SPACING, MINUS, SECTIONS_AND_ARGUMENTS, FORMS) for case in cases(table)],
)
def test_grouping(body, show, source, grouped):
    assert show(body(source)) == grouped


@pytest.mark.parametrize("source, warns", [("a+b * c", True), ("a * b+c", True), ("a + b*c", False), ("-a * b", False)])
def test_misleading_spacing_warns(source, warns):
    messages = [problem.message for problem in parse(f"main = {source}").problems]
    assert messages == ["Spacing is inconsistent with operator precedence"] * warns


def test_a_call_spans_its_whole_chain(body):
    assert body("(f 1).g 2  x=3").span == (1, 8, 1, 21)
