import pytest


@pytest.mark.parametrize(
    "source, shown",
    [
        ("f x _ ~y z=1 = x", "f x _ ~y z=1 = x"),
        ("f x:T y:T=1 (~z : T = g 1) (w : T)=1 = x", "f x:T y:T=1 ~z:T=(g 1) w:T=1 = x"),
        ("f x=1:T = x", "f x=(1 : T) = x"),
        ("f (g : A -> B = x -> x) -> A | B ! E = g", "f g:(A -> B)=(x -> x) -> ((A | B) ! E) = g"),
        ("f (x : A | B=1) = x", "f x:(A | B)=1 = x"),
        ("Lib.Text.* self n = n", "Lib.Text.* self n = n"),
        ("Any.== self that = 1", "Any.== self that = 1"),
        ("from x = x", "from x = x"),
        ('foreign python f a = """\n    return a', "f a = <python 'return a'>"),
    ],
)
def test_method(parsed, show, source, shown):
    assert list(map(show, parsed(source).methods)) == [shown]


def test_conversion(parsed, show):
    assert list(map(show, parsed("A.from (that : B) = that").conversions)) == ["A.from that:B = that"]


def test_type(parsed, show):
    (shape,) = parsed("""
## A shape.
@Builtin_Type
type Shape a
    private Dot
    @w Slider
    Box (w : Integer) h=w
        ## Shown inside.
        ~label : Text = "none"
    ## The area,
       in pixels.

         Never negative.
    @self Widget 1
    area : Integer  # exact
    private area self = 1
    + : Shape -> Shape
    + self that = that
""").types
    assert (shape.name.text, shape.doc, shape.span) == ("Shape", "A shape.", (4, 1, 18, 22))
    assert list(map(show, shape.constructors)) == ["Dot", "Box w:Integer h=w ~label:Text='none'"]
    assert [constructor.private for constructor in shape.constructors] == [True, False]
    assert [annotation.name for annotation in shape.constructors[1].annotations] == ["w"]
    area, plus = shape.methods
    assert (area.private, area.signature.text, show(area.annotations[0].value)) == (True, "Integer", "(Widget 1)")
    assert area.doc.split() == "The area, in pixels. Never negative.".split()
    assert (show(plus), plus.signature.text, plus.doc) == ("+ self that = that", "Shape -> Shape", "")
