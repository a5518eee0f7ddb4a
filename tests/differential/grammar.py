"""What generated programs are made of.

A form is Enso text with holes. `{Int}` is an expression of that kind, and `{Int a:Text}` one that may also use the
text `$a`. `{block Int}` is an indented block. `T` is the kind being asked for and `U` any other. `$a` is a fresh name.
Everywhere `i` counts the turns of the main loop, `r` is a Ref, and `k` is a text whose references are counted.

Programs end, and stay small, because loops are short and no form doubles the size of a value.
"""

KINDS = ("Int",) * 5 + (
    "Num",
    "Num",
    "Bool",
    "Text",
    "Vec",
    "Shape",
    "Shape",
    "Rec",
    "Rec",
    "Fn",
    "Any",
    "Dict",
    "List",
)

IMPORTS = """\
from Standard.Base import all
import Standard.Base.Runtime.Ref.Ref
import Standard.Base.Runtime.State
"""

LIBRARY = """\
type Shape
    Dot
    Line n
    Box w h=2
    Tag t (n : Number)
    Ring inner n

    size self = case self of
        Shape.Dot -> 0
        Shape.Line n -> n
        Shape.Box w h -> w + h
        Shape.Tag _ n -> n
        Shape.Ring inner _ -> 1 + inner.size

type Rec
    Of a b

    size self = self.a - self.b
    + self that = Rec.Of self.a+that.a self.b
    swap self = Rec.Of self.b self.a

type Lazy
    Of ~v

type Metres
    Of n

Metres.from (that : Integer) = Metres.Of that+1

Metres.from (that : Rec) = Metres.Of that.b

Integer.size self = self % 10

Text.size self = self.length

Any.size self = -1

metres (m : Metres) = m.n

floated (x : Float) = x

whole (x : Integer) -> Integer = x

shaped (s : Shape) = s

say tag x =
    IO.print tag
    x

mix a b=a c=3 = a + b - c

twice ~x =
    _ = x
    x

unless c ~a ~b = if c then b else a

apply f x = f x

adder n = x-> x + n

repeat n acc f = if n <= 0 then acc else @Tail_Call repeat n-1 (f acc) f

ping n a b = if n <= 0 then a else @Tail_Call pong n-1 b a

pong n a b = (n <= 0).if_then_else b <| @Tail_Call ping n-1 a b

climb n x f = if n <= 0 then x else f (climb n-1 x f)

even n = if n <= 0 then True else odd n-1

odd n = if n <= 0 then False else even n-1

fib n x = if n < 2 then x else (fib n-1 x) + (fib n-2 1)

warnings x = if x.is_error then [] else Warning.get_all x . map .value

callers = Runtime.get_stack_trace.map .name

thrown_at ~action = Panic.catch Any (action . if_not_error []) (p-> p.stack_trace.map .name)

type Key
    Of n note

type Key_Comparator
    compare a b = Ordering.compare a.n b.n
    hash a = Ordering.hash a.n

Comparable.from (that : Key) = Comparable.new that Key_Comparator

both (x : Integer & Metres) = x

type Stream
    Cell head ~tail

    skip self n = if n <= 0 then self.head else @Tail_Call Stream.skip self.tail n-1

stream x f = Stream.Cell x (stream (f x) f)

type Flow
    End
    Cell head ~tail

flow n last=1000 = if n > last then Flow.End else Flow.Cell n (flow n+1 last)

mapped s f = case s of
    Flow.End -> s
    Flow.Cell h _ -> Flow.Cell (f h) (mapped s.tail f)

sifted s keep patience=2 = case s of
    Flow.End -> s
    _ -> if patience <= 0 || keep s.head then Flow.Cell s.head (sifted s.tail keep) else
        @Tail_Call sifted s.tail keep patience-1

taken s n = if n <= 0 || s.is_a Flow.End then Flow.End else Flow.Cell s.head (taken s.tail n-1)

zipped a b = if a.is_a Flow.End then b else if b.is_a Flow.End then a else
    Flow.Cell a.head+b.head (zipped a.tail b.tail)

woven a b = if a.is_a Flow.End then b else Flow.Cell a.head (woven b a.tail)

dropped s n = if n <= 0 || s.is_a Flow.End then s else @Tail_Call dropped s.tail n-1

total s n sum=0 = if n <= 0 || s.is_a Flow.End then sum else @Tail_Call total s.tail n-1 sum+s.head

retried s n sum=0 = if n <= 0 || s.is_a Flow.End then sum else
    next = Panic.catch Any s.tail (_-> s)
    @Tail_Call retried next n-1 sum+next.head
""".strip().split("\n\n")

REPORT = """\
report ~action =
    x = Panic.catch Any action (p-> ["panic", p.payload.to_display_text])
    IO.println x
"""
REPORT_WARNINGS = "    if x.is_error.not && x.has_warnings then IO.println (Warning.get_all x)\n"

LITERALS = {
    "Int": ["1", "0", "2", "3", "7", "(-1)", "(-5)", "100", "i", "i", "i", "(i % 3)", "4611686018427387904"],
    "Num": ["0.5", "2.0", "(-0.0)", "(-1.25)", "(i / 4)", "(i * 0.1)", "3"],
    "Bool": ["True", "False", "(i % 2 == 0)", "(i % 3 == 1)", "(i % 7 < 5)", "(i > 8)", "(i < 11)"],
    "Text": ['"a"', '""', "k", "k", '"žl"', "'e\\u0301'", "i.to_text"],
    "Vec": ["[1]", "[]", "[i, 2, 3]", "[4, i]"],
    "Shape": ["Shape.Dot", "(Shape.Line i)", "(Shape.Tag k 1)", "(Shape.Box 1 i)"],
    "Rec": ["(Rec.Of 1 2)", "(Rec.Of i 1)"],
    "Fn": ["(x-> x)", "(+ 1)", ".negate", "(i +)", "(adder i)", "(_ * 2)", "(mix 1 _ 2)"],
    "Any": ["Nothing", "k", "i", "Shape", "1.5", "True"],
    "Dict": ["Dictionary.empty", "(Dictionary.singleton 1 i)", "(Dictionary.singleton k 2)"],
    "List": ["List.Nil", "(List.Cons i List.Nil)"],
    "Flow": ["(flow 1)", "(flow i)", "(flow 0 (i % 5))", "Flow.End"],
    "Count": ["2", "0", "1", "3", "5", "(i % 4)", "(i % 6)", "(i.div 4)"],
    "Late": ["(i > 9)", "(i == 8)", "(i == 11)", "(i > 7)", "(i % 6 == 5)", "(i > 11)", "(i % 5 == 4)"],
}
"""The first of each kind is the simplest, which shrinking tries."""

SURPRISES = [
    "(Error.throw {Any})",
    "(Panic.throw {Any})",
    "(Warning.attach {Int} {T})",
    "(Warning.attach k {T})",
    "{Any}",
    "{T}",
    "{T}",
]
NUMERIC_SURPRISES = [
    "9223372036854775807",
    "(-9223372036854775808)",
    "({Int} + 9223372036854775800)",
    "({Int} * 18446744073709551616)",
    "9007199254740993",
    "{Num}",
    "0",
    "(0 / 0)",
    "(1 / 0)",
]

ANY_KIND = [
    "(if {Bool} then {T} else {T})",
    "(if {Bool} then {T} else {T})",
    "(if {Late} then {surprise T} else {T})",
    "(if {Late} then {surprise T} else {T})",
    "(if {Late} then {surprise T} else {T})",
    "({Bool}.if_then_else {T} <| {T})",
    "(unless {Bool} b={T} a={T})",
    '(say "$a " {T})',
    "(twice {T})",
    "(($a-> {T a:U}) {U})",
    "({U} |> ($a-> {T a:U}))",
    "(apply x={U} f=($a-> {T a:U}))",
    "(Lazy.Of {T}).v",
    "(Ref.new {T}).get",
    "(Rec.Of {T} {U}).a",
    "([{T}, {T}].at (i % 2))",
    "(Panic.catch Any {T} ($a-> {T}))",
    "(Panic.catch Integer {T} ($a-> {T}))",
    "(Panic.recover Any {T})",
    '(Panic.with_finalizer (say "$a " {U}) {T})',
    "({T}.catch Any ($a-> {T}))",
    "(Warning.clear {T})",
    "({U}.if_not_error {T})",
    "(State.run Rec {Int} {T})",
    "(ping {Count} {T} {T})",
    "(Warning.with_suspended {U} ($a-> {T a:U}))",
    "(Pair.new {U} {T}).second",
    "(Nothing.if_nothing {T})",
]

LOOPS = [
    "(0.up_to {Count} . fold {T} ($a-> $b-> {T a:T b:Int}))",
    "(0.up_to {Count} . fold {T} ($a-> $b-> if $b % 2 == 0 then $a else {T a:T b:Int}))",
    "({Vec}.take 4 . fold {T} ($a-> $b-> {T a:T b:Int}))",
    "(repeat {Count} {T} ($a-> {T a:T}))",
    "(climb {Count} {T} ($a-> {T a:T}))",
    "((stream {T} ($a-> {T a:T})).skip {Count})",
    "({Count}.down_to 0 . fold {T} ($a-> $b-> {T a:T b:Int}))",
]

EXPRESSIONS = {
    "Int": [
        *["({Int} + {Int})", "({Int} - {Int})", "({Int} * ({Int} % 1000))", "({Int} * 3037000500)"] * 2,
        *["({Int} * 6364136223846793005 % 1000000000039)"],
        *[
            "({Int} % {Int})",
            "({Int}.div {Int})",
            "{Int}.abs",
            "{Int}.negate",
            "({Int}.min {Int})",
            "({Int}.max {Int})",
        ],
        *[
            "({Int}.bit_and {Int})",
            "({Int}.bit_xor {Int})",
            "({Int}.bit_shift ({Int} % 70))",
            "(({Int} % 99) ^ {Count})",
        ],
        *["{Num}.floor", "{Num}.ceil", "{Num}.truncate", "{Num}.round", "{Int}.signum", "{Text}.length"],
        *["{Vec}.length", "({Vec}.at {Count})", "({Vec}.get {Int} {Int})", "({Vec}.fold 0 (+))", "{Vec}.first"],
        *["{Shape}.size", "{Rec}.size", "{Any}.size", "{Rec}.a", "{Rec}.b", "{Shape}.n", "(Shape.size {Shape})"],
        *["({Fn} {Int})", "({Fn} {Int})", "({Fn} <| {Int})", "(apply {Fn} {Int})", "(fib {Count} {Int})"],
        *["(mix {Int})", "(mix {Int} c={Int})", "(mix b={Int} a={Int})", "((mix c={Int}) {Int} {Int})"],
        *["(metres {Int})", "(metres {Rec})", "(Metres.from {Int}).n", "(whole {Int})", "({Int} : Integer)"],
        *["r.get", "(r.put {Int})", "(r.modify {Fn})", "(State.get Rec)", "(State.put Rec {Int})"],
        *["{Dict}.size", "({Dict}.get {Any} {Int})", "{List}.length", "({List}.fold 0 (+))", "(warnings {U}).length"],
        *["(both {Int})", "((both {Int}) : Metres).n", "(Ordering.compare {Num} {Int}).to_sign", "{Int}.bit_not"],
        *["({Vec}.index_of {Int})", "(total {Flow} {Count})", "(total {Flow} 12)", "(retried {Flow} 9)"],
        *["(($a-> total $a {Count} {Int a:Flow}) {Flow})", "(($a-> total {Flow a:Flow} 9 + $a.head) {Flow})"],
    ],
    "Num": [
        *["({Num} + {Num})", "({Num} - {Int})", "({Int} * ({Num} / 2))", "({Num} / {Num})", "({Int} / {Int})"],
        *["({Num} % {Num})", "{Num}.sqrt", "{Num}.abs", "{Num}.negate", "{Num}.sin", "{Num}.ln", "({Num} ^ 0.5)"],
        *["({Num}.max {Num})", "(floated {Int})", "{Int}.to_float", "{Int}"],
    ],
    "Bool": [
        *["({Int} < {Int})", "({Int} == {Int})", "({Int} >= {Num})", "({Num} <= {Num})", "({Num} != {Int})"],
        *["({Int} % 2 == 0)", "({U} == {U})", "({Any} == {Any})", "({Text} < {Text})", "({Text}.contains {Text})"],
        *["({Bool} && {Bool})", "({Bool} || {Bool})", "{Bool}.not", "(even {Count})", "{Late}"],
        *["(Meta.is_same_object {U} {U})", "(($a-> Meta.is_same_object $a (if {Bool} then $a else {U a:U})) {U})"] * 2,
        *["(($a-> Meta.is_same_object $a (repeat {Count} $a ($b-> {U a:U b:U}))) {U})"],
        *["(($a-> Meta.is_same_object $a (dropped $a {Count})) {Flow})"],
        *["{U}.is_error", "{Any}.is_nothing", "({Any}.is_a Integer)", "({Vec}.any ($a-> {Bool a:Int}))"],
        *["({Vec}.contains {Int})", "({Dict}.contains_key {Any})", "{U}.has_warnings"],
        *["((Key.Of {Int} {U}) < (Key.Of {Num} k))", "((Key.Of {Int} {U}) == (Key.Of {Int} k))"],
        *[
            "({Text}.starts_with {Text})",
            "({Text} == {Text})",
            "({Text} < {Text})",
            "({Vec} == {Vec})",
            "(Ordering.hash {Rec} == Ordering.hash {Rec})",
        ],
    ],
    "Text": [
        *['({Text} + "x")', "(k + {Text})", "({Text} + ({Int} % 100).to_text)", "{Int}.to_text", "{Num}.to_text"],
        *["({U}.to_text.take 30)", "({Text}.take {Count})", "({Text}.at {Count})", "{Text}.reverse"],
        *["{Text}.trim", "({Text}.drop 1)", "{Text}.to_case"],
        "(0.up_to 12 . fold {Text} ($a-> $b-> $a + $b.to_text))",
        '(0.up_to 9 . fold ["", {Text}] ($a-> $b-> [if $b == 4 then $a.last else $a.first, $a.last + "y"]) . join)',
    ],
    "Vec": [
        *["[{Int}, {Int}]", "[{Int}, {Num}, {Int}]", "({Vec} + [{Int}])", "({Vec}.map {Fn})", "{Vec}.reverse"],
        *["({Vec}.filter ($a-> {Bool a:Int}))", "(Vector.new {Count} ($a-> {Int a:Int}))", "{Vec}.sort"],
        *["(0.up_to {Count} . map ($a-> {Int a:Int}))", "({Vec}.drop 1)", "{List}.to_vector", "{Vec}.distinct"],
        *["({Vec}.zip {Vec} (+))", "(Vector.build ($a-> 0.up_to {Count} . each ($b-> $a.append {Int b:Int})))"],
        *["({Vec}.pad 16 {Int} + [{Int}] + {Vec})", "({Vec}.zip {Vec} . flatten)", "{Dict}.values"],
        *["(($a-> $a + [{Int}] + ($a + [{Num}]).drop 15) ({Vec}.pad 16 {Int} + [1]))"],
    ],
    "Shape": [
        *["(Shape.Line {Int})", "(Shape.Line {Num})", "(Shape.Box {Int})", "(Shape.Box h={Num} w={Int})"],
        *["(Shape.Tag {Text} {Int})", "(Shape.Ring {Shape} {Int})", "(shaped (..Line {Int}))", "(shaped {Shape})"],
    ],
    "Rec": [
        *["(Rec.Of {Int} {Int})", "(Rec.Of {Int} {Num})", "({Rec} + {Rec})", "{Rec}.swap", "((Rec.Of b={Int}) {Int})"],
    ],
    "Fn": ["($a-> {Int a:Int})", "($a-> {Int a:Int})", "(adder {Int})", "({Fn} >> {Fn})", "({Int} -)", "(mix c={Int})"],
    "Any": [
        *["{Int}", "{Num}", "{Text}", "{Bool}", "{Shape}", "{Rec}", "{Vec}", "[k, {Shape}]", "(Pair.new k {Rec})"],
        *["(if {Bool} then {Int})", "(Key.Of {Int} k)", "callers", "(thrown_at {U})", "(Meta.type_of {U})"],
        *[
            "([Key.Of {Int} 1, Key.Of {Int} k, Key.Of 2 {Int}].sort)",
            "({Text}.split {Text})",
            "{Dict}.to_vector.length",
        ],
    ],
    "Dict": [
        *["({Dict}.insert {Int} {Int})", "({Dict}.insert {Text} {Int})", "({Dict}.insert {Rec} {Int})"],
        *["({Dict}.insert (Key.Of {Count} k) {Int})", "({Dict}.remove {Any})"],
        *["(0.up_to 3*{Count} . fold {Dict} ($a-> $b-> $a.insert $b%7 {Int b:Int}))"],
    ],
    "List": [
        *["(List.Cons {Int} {List})", "({List}.map {Fn})", "{List}.reverse", "{Vec}.to_list"],
        *["({List}.filter ($a-> {Bool a:Int}))", "({List}.take_start {Count})"],
    ],
    "Flow": [
        *["(mapped {Flow} {Fn})", "(sifted {Flow} ($a-> {Bool a:Int}))", "(taken {Flow} 7)", "(zipped {Flow} {Flow})"],
        *["(woven {Flow} {Flow})", "(dropped {Flow} {Count})", "(Flow.Cell {Int} {Flow})", "{Flow}.tail"],
        *["(($a-> zipped $a {Flow a:Flow}) {Flow})", "(mapped (sifted {Flow} (> 2)) ($a-> {Int a:Int}))"],
        *["(($a-> if {Bool} then $a else dropped $a {Count}) {Flow})", "(0.up_to {Count} . fold {Flow} ($a-> _-> $a))"],
    ],
}

CASES = [
    """case {Shape} of
    Shape.Line 0 -> {T}
    Shape.Line $a -> {T a:Int}
    Shape.Ring (Shape.Line $b) _ -> {T b:Int}
    Shape.Ring $c $d -> {T c:Shape d:Int}
    Shape.Box $e ($f : Integer) ->{block T e:Int f:Int}
    _ -> {T}""",
    """case {Any} of
    $a : Integer -> {T a:Int}
    $b : Float -> {T b:Num}
    $c : Text -> {T c:Text}
    Rec.Of $d _ -> {T d:Int}
    Nothing -> {T}
    $e -> {T e:Any}""",
    """case {Int} % 3 of
    0 ->{block T}
    1 -> {T}
    2 -> {T}""",
    """case {Bool} of
    True ->{block T}
    False ->{block T}""",
    """case {List} of
    List.Cons $a (List.Cons $b $c) -> {T a:Int b:Int c:List}
    List.Cons $d _ -> {T d:Int}
    List.Nil -> {T}""",
    """case {Text} of
    "a" -> {T}
    "é" -> {T}
    _ -> {T}""",
    """case {Rec} of
    Rec.Of $a $b ->{block T a:Int b:Int}""",
    "Panic.catch Any handler=($a-> {T}) <|{block T}",
]

BLOCK_LOOPS = ["0.up_to {Count} . fold {T} $a-> $b->{block T a:T b:Int}"]

STATEMENTS = [
    *[("$v = {T}", "$v")] * 6,
    *[("$v = {case T}", "$v")] * 2,
    ("$v ={block T}", "$v"),
    ("$v = Lazy.Of {T}", "$v.v"),
    ("$v = Ref.new {T}\nif {Bool} then $v.put {T}", "$v.get"),
    ("$v $a $b={Int} = {T a:U b:Int}", "($v {U})"),
    ("$v ~$a = if {Bool} then $a else {T}", "($v {T})"),
    ("r.put {Int}", None),
    ("if {Bool} then IO.println {U}", None),
]
"""Each with the form that reads what it defines, as a `T`."""

LOOP_STATEMENTS = [
    ("$v = Ref.new {T}\n0.up_to {Count} . each $a->\n    $b = $v.get\n    $v.put {T a:Int b:T}", "$v.get"),
    (
        "$w = Ref.new {T}\n$v = Ref.new (Ref.new {T})\n0.up_to {Count} . each $a->\n    $b = $v.get.get\n"
        "    if {Bool a:Int} then $w.put {T a:Int b:T} else $v.put (if {Bool a:Int} then $w else Ref.new $w.get)",
        "$v.get.get",
    ),
    (
        "$w = Ref.new {T}\n$v = Ref.new (if {Bool} then $w else Ref.new {T})\n0.up_to {Count} . each $a->\n"
        "    $v.put (Ref.new {T a:Int})\n    $b = $w.get\n    $w.put {T a:Int b:T}",
        "$w.get",
    ),
    (
        "$v = Ref.new {Int}\n$w = 0.up_to {Count} . fold {T} $a-> $b->\n"
        "    0.up_to {Count} . each $n-> $v.modify (+ {Int b:Int n:Int})\n    if {Bool} then $a else {T a:T}\n"
        "$v.put (if $v.get % 2 == 0 then $w else {T})",
        "$v.get",
    ),
    (
        "$v $n $a $b = if $n <= 0 then $a else\n    @Tail_Call $v $n-1 {T a:T b:U n:Int} {U b:U n:Int}\n"
        "$w = $v {Count} {T} {U}",
        "$w",
    ),
    (
        "$v $n $a $b = case $n of\n    0 -> $b\n    _ -> @Tail_Call $v $n-1 (if {Bool n:Int} then $b else {T a:T}) $a\n"
        "$w = $v {Count} {T} {T}",
        "$w",
    ),
    (
        "$v $n $a = if $n <= 0 then {T a:T} else\n    $b = $v $n-1 {T a:T}\n    $c = $v $n-2 $a\n"
        "    if {Bool b:T c:T} then $b else {T c:T}\n$w = $v (i % 4) {T}",
        "$w",
    ),
]

MAINS = [
    "0.up_to 14 . each i->\n    report <|{block T}",
    "step i ={block T}\n0.up_to 14 . each (i-> report (step i))",
    "go i = if i < 14 then\n    report <|{block T}\n    @Tail_Call go i+1\ngo 0",
    "step $a i ={block T a:T}\nstart i = {T}\nreport <| 0.up_to 14 . fold (start 0) $b-> i->\n"
    "    $c = Panic.recover Any (step $b i)\n    report $c\n    if $c.is_error then $b else $c",
    "start i = {T}\nreport <| 0.up_to 14 . fold (start 0) $a-> i->{block T a:T}",
]
