"""`where`. In each source, `§` stands before the name asked about and `¶` before each definition expected."""

import textwrap

import pytest

from interp.modules.navigation.definitions import Spot, where

INTS = "zero = 0\n¶add a b = a + b"
OPS = "type Ops\n    Value add zero\n    plus self = self.add\nmake m = Ops.Value m.add m.zero"


def ask(box, **modules):
    marks = {"§": [], "¶": []}
    for name, text in modules.items():
        lines = textwrap.dedent(text).lstrip("\n").split("\n")
        for number, line in enumerate(lines, 1):
            for column, character in enumerate(line, 1):
                if character in marks:
                    shift = sum(map(line[: column - 1].count, marks))
                    marks[character].append(Spot(str(box.root / f"App/src/{name}.enso"), number, column - shift))
        modules[name] = "\n".join(lines).replace("§", "").replace("¶", "")
    box.project(**modules)
    [asked] = marks["§"]
    loader, module = box.open(asked.path)
    assert [problem.format() for problem in loader.diagnostics(module) if problem.is_error] == []
    finding = where(loader, module, asked.line, asked.column)
    assert set(finding.places) == set(marks["¶"])
    return finding


@pytest.mark.parametrize(
    "main",
    [
        "main = Ints.§add",
        "main = Ints.a§dd 1 2",
        "main = project.Ints.§add",
        "import project.Ints.§add",
        "from project.Ints import zero, §add",
        "from project.Renamed import all\nmain = §sum 1 2",
        "import project.Renamed\nmain = Renamed.Numbers.§add",
        "main =\n    m = Ints\n    m.§add",
        "main =\n    f = Ints.add 1\n    §f 2",
        "same m = m\nmain = (same (same Ints)).§add",
        "pick a b = if a then b else b\nmain = (pick b=Ints a=1).§add",
        "pick m=Ints = m\nmain = pick.§add",
        "main = ((m -> m) <| Ints).§add",
        "main = (Ints |> \\m -> m).§add",
        "main = case Ints of\n    m -> m.§add",
        "main = (make Ints).§add 1 2",
        "main =\n    ops = make Ints\n    again = make ops\n    again.§add",
        "main =\n    f = (make Ints).plus\n    §f",
        "loop m n = if n then m else loop m n\nmain = (loop Ints 1).§add",
    ],
)
def test_finds_the_real_definition(box, main):
    renamed = "export project.Ints.add as sum\nexport project.Ints as Numbers"
    finding = ask(
        box, Main=f"import project.Ints\nfrom project.Ops import make\n{main}", Ints=INTS, Ops=OPS, Renamed=renamed
    )
    assert finding.doubt is None


@pytest.mark.parametrize(
    "main",
    [
        "f ¶x = §x",
        "f x =\n    g ¶x = §x\n    g x",
        "main =\n    ¶n = 1 + 2\n    [§n]",
        "main =\n    ¶go n = §go n\n    go",
        "type T\n    V x\nf t = case t of\n    T.V ¶y -> §y",
        "type T\n    ¶V x\nf t = case t of\n    T.§V y -> y",
        "type ¶T\nf : §T\nf = 1",
        "type ¶T\n    new = §Self",
        "type T\n    V ¶x\nmain = (T.V 1).§x",
        "type T\n    V ¶x\nf (t : T) = t.§x",
        "type T\n    V\n    ¶m self = 1\n    n self = self.§m",
        "type T\n    V\n    ¶+ self that = that\nmain = T.V §+ 1",
        "type T\n    V\n    new = T.V\nT.¶m self = 1\nmain = T.new.§m",
        "type T\n    ¶new = 1\nof_type t = t\nmain = (of_type T).§new",
        "type T\n    V x\nmain =\n    ¶t = T.V 1\n    §t",
        "polyglot java import a.b.¶C\nmain = §C",
        "¶§main = 1",
    ],
)
def test_names_within_a_module(box, main):
    assert ask(box, Main=main).doubt is None


def test_modules_and_imported_extensions(box):
    ask(box, Main="import project.§A", A="¶")
    ask(box, Main="import project.A.T\nimport project.B\nmain = T.§m", A="type T", B="import project.A.T\nT.¶m = 1")


def test_lists_the_candidates(box):
    main = "import project.A\nimport project.B\npick c = if c then A else B\nf c = (pick c).§add"
    assert ask(box, Main=main, A=INTS, B=INTS).doubt is None


def test_says_when_only_run_time_can_tell(box):
    assert ask(box, Main="f m = (m.inner 1).§add").doubt == "it depends on the value of `(m.inner ...)`"
    partly = ask(box, Main="import project.A\nf c m = (if c then A else m).§add", A=INTS)
    assert partly.doubt == "it depends on the value of `m`"
    growing = "type B\n    V x\ngrow m = grow (B.V m)\nmain = (grow Main).§add"
    assert "recursion" in ask(box, Main=growing).doubt


def test_a_diamond_of_constants_is_unfolded_once(box):
    levels = "".join(f"{side}{n + 1} = if 1 then l{n} else r{n}\n" for n in range(30) for side in "lr")
    assert ask(box, Main=f"import project.Ints\nl0 = Ints\nr0 = Ints\n{levels}main = l30.§add", Ints=INTS).steps < 600


def test_a_tower_of_functors_takes_linear_steps(box):
    def steps(depth):
        functors = "".join(f"f{n + 1} m = Both.V (f{n} m) (f{n} m)\n" for n in range(depth))
        applications = "".join(f"    t{n + 1} = either t{n} t{n}\n" for n in range(depth))
        head = "import project.Ints\ntype Both\n    V l r\neither a b = if 1 then a else b\nf0 m = m\n"
        main = f"main =\n    t0 = Ints\n{applications}    (f{depth} t{depth}){'.l.r' * (depth // 2)}.§add"
        return ask(box, Main=head + functors + main, Ints=INTS).steps

    low, middle, high = map(steps, (10, 20, 30))
    assert high - middle == middle - low <= low
