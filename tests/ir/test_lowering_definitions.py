import pytest

from interp.ir.outline import outline
from interp.syntax import parse


@pytest.mark.parametrize(
    "source, owner, static, code",
    [
        ("m = 1", None, True, r"(\self$0 -> 1)"),
        ("Main.m = 1", None, True, r"(\self$0 -> 1)"),
        ("m a = b -> a", None, True, r"(\self$0 a$1 b$2 -> $1)"),
        ("m a -> Text = b -> a", None, True, r"(\self$0 a$1 -> ((\b$2 -> $1) -m-> Text))"),
        ("Core.m = 1", "@Core", True, r"(\self$0 -> 1)"),
        ("List.m self a=self = Self.Nil", "List", False, r"(\self$0 a$1=$0 -> List::Nil)"),
        ("type T a\n    m (x : a) (y : Self) = x", "T", True, r"(\self$0 x$1 y$2:T -> $1)"),
        ("m : Text -> Suspended Any -> Any\nm a b = b", None, True, r"(\self$0 a$1 ~b$2 -> $2)"),
        ("m : Suspended -> Any\nText.m self a = a", "Text", False, r"(\self$0 ~a$1 -> $1)"),
        ('m a -> Text = @Builtin_Method "K.m"', None, True, r"(\self$0 a$1 -> <builtin K.m>)"),
        ('m =\n    @Builtin_Method "K.m"', None, True, r"(\self$0 -> <builtin K.m>)"),
        ('foreign js m a = """\n    return a', None, True, r"(\self$0 a$1 -> <js return a>)"),
    ],
)
def test_method(lowered, show, source, owner, static, code):
    (method,) = lowered(source).methods["m"]
    assert (method.owner and show(method.owner), method.static, show(method.code.load())) == (owner, static, code)


def test_methods_of_one_name_share_an_entry(lowered):
    methods = lowered("type T\n    m self = 1\nprivate m = 2\nText.m self = 3").methods["m"]
    assert [method.private for method in methods] == [False, True, False]


def test_type(lowered, show):
    box = lowered("## A box.\n@Builtin_Type\ntype Box\n    Empty\n    Of (w : Integer) h=w ~rest=Self.Empty").types[
        "Box"
    ]
    assert (box.builtin, box.metadata.load().doc) == (True, "A box.")
    assert [each.field_names for each in box.constructors] == [(), ("w", "h", "rest")]
    assert list(map(show, box.constructors[1].parameters.load())) == ["w$0:Integer", "h$1=$0", "~rest$2=Box::Empty"]


def test_metadata(lowered, show):
    (method,) = lowered("## Doc.\n@a f self\nm : Text -> Text\nm a = a").methods["m"]
    metadata = method.metadata.load()
    assert (metadata.doc, metadata.signature) == ("Doc.", "Text -> Text")
    assert [(each.name, show(each.value)) for each in metadata.annotations] == [("a", r"(\self$2 -> @Core.f($2))")]


def test_conversion_checks_its_result(lowered, show):
    (conversion,) = lowered("Core.Text.from (that : List Any) n=1 = that.at n").conversions["Text"]
    assert (show(conversion.target), show(conversion.source)) == ("Text", "List")
    assert show(conversion.code.load()) == r"(\self$0 that$1:List n$2=1 -> ($1.at($2) -from-> Text))"


def test_outline():
    declared = outline(
        parse("""private
import project.A as B
from ns.Lib import all hiding C, d
from ns.Lib import E, from
export ns.Lib.M.+
from ns.Lib export F
polyglot java import a.b.C
type T
    private Pair a b
    inner self = 1
private helper = 1
Lib.Text.shout self = 1
T.from (that : Text) = 1
""")
    )

    def texts(names):
        return [name.text for name in names]

    assert declared.private
    assert [(i.path, i.rename, texts(i.names), i.everything, texts(i.hiding)) for i in declared.imports] == [
        (("project", "A"), "B", [], False, []),
        (("ns", "Lib"), None, [], True, ["C", "d"]),
        (("ns", "Lib"), None, ["E", "from"], False, []),
    ]
    assert [(e.path, texts(e.names)) for e in declared.exports] == [
        (("ns", "Lib", "M", "+"), []),
        (("ns", "Lib"), ["F"]),
    ]
    assert [(p.name, p.host_class) for p in declared.polyglot_imports] == [("C", "a.b.C")]
    assert [(c.name, c.arity, c.private) for c in declared.types[0].constructors] == [("Pair", 2, True)]
    assert [(m.name, m.private, m.span) for m in declared.methods] == [("helper", True, (11, 9, 11, 14))]
    assert [(e.owner, e.name) for e in declared.extensions] == [(("Lib", "Text"), "shout")]
    assert [c.target for c in declared.conversions] == [("T",)]
