"""Turns a seed into a program, kept as a tree so that it can be shrunk."""

import functools
import itertools
import random
import re
import textwrap

from . import grammar
from .trials import Case

_HOLE = re.compile(r"\{([^{}]+)\}")
_DEEPEST_LOOP = 2
_LARGE_EVERY = 50
_SETTINGS = [
    *[{}] * 6,
    *[{"inlining": "conservative"}] * 2,
    {"inlining": "off"},
    *[{name: False} for name in ("clone_builtins", "splitting", "escape_analysis", "virtual_merges")],
]


class Piece:
    """Source text and smaller pieces. One piece can stand in for another of the same kind."""

    def __init__(self, kind, parts):
        self.kind = kind
        self.parts = parts

    def __str__(self):
        text = ""
        for part in self.parts:
            line = text.rpartition("\n")[2]
            margin = line[: len(line) - len(line.lstrip())]
            text += part if isinstance(part, str) else str(part).replace("\n", "\n" + margin)
        return textwrap.indent("\n" + text, "    ") if self.kind.startswith("block") else text

    def walk(self):
        yield self
        for part in self.parts:
            if isinstance(part, Piece):
                yield from part.walk()


def source_of(program):
    """The program's text, with as much of the library as it mentions."""
    text, definitions, chosen = str(program), _library(), set()
    while more := [
        index
        for index, (name, _) in enumerate(definitions)
        if index not in chosen and re.search(rf"\b{name}\b", " ".join([text, *(definitions[at][1] for at in chosen)]))
    ]:
        chosen.update(more)
    parts = [grammar.IMPORTS, *(definitions[index][1] + "\n" for index in sorted(chosen)), text + "\n"]
    return "\n".join([*parts, grammar.REPORT + grammar.REPORT_WARNINGS * ("Warning.attach" in text)])


@functools.cache
def _library():
    definitions = []
    for paragraph in grammar.LIBRARY:
        if paragraph.startswith(" "):
            definitions[-1][1] += "\n" + paragraph
        else:
            name = re.match(r"(?:type |Comparable.from \(that : |\w+\.(?!from))?(\w+)", paragraph)[1]
            definitions.append([name, paragraph])
    return definitions


class Generator:
    def __init__(self, seed, depth):
        self.depth = depth
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.loops = 0
        # Each program uses its own part of the grammar, so that rare forms meet each other often.
        self.kinds = self.random.sample(grammar.KINDS, 5)
        self.general = self.random.sample(grammar.ANY_KIND, 8)

    def program(self):
        definitions, scope = [], []
        for number in range(self.random.randrange(self.depth)):
            kind, other = self.kind(), self.kind()
            form = f"f{number} i r k $a ={{block T a:U}}\n\n"
            self.loops = 1
            definitions.append(self.fill("statement", form, kind, scope, self.depth - 1, other))
            scope = [*scope, *[(kind, f"(f{number} i r k {{{other}}})")] * 2]
        self.loops = 0
        body = self.fill("main", self.random.choice(grammar.MAINS), self.kind(data=True), scope, self.depth)
        main = Piece("block", ["r = Ref.new 0\n", body, "\nreport r.get"])
        return Piece("program", [*definitions, "run k = State.run Rec 0 <|", main, '\n\nmain = run "key"'])

    def kind(self, data=False):
        """A function is not data: carried round a loop it could call itself twice, and so double on every turn."""
        kind = self.random.choice(self.kinds)
        return "Int" if data and kind == "Fn" else kind

    def fill(self, label, form, kind, scope, depth, other=None):
        kinds, suffix = {"T": kind, "U": other or self.kind(data=True)}, str(next(self.numbers))
        parts = _HOLE.split(re.sub(r"\$(\w)", rf"\g<1>{suffix}", form))
        for index in range(1, len(parts), 2):
            words = parts[index].split()
            make = getattr(self, words.pop(0)) if words[0].islower() else self.expression
            bound = [(kinds.get(word[2:], word[2:]), word[0] + suffix) for word in words[1:]]
            parts[index] = make(kinds.get(words[0], words[0]), scope + bound * 3, depth)
        return Piece(label, parts)

    def loop(self, label, form, kind, scope, depth, other=None):
        self.loops += 1
        piece = self.fill(label, form, kind, scope, depth, other)
        self.loops -= 1
        return piece

    def may_loop(self, kind, chance):
        return kind != "Fn" and self.loops < _DEEPEST_LOOP and self.random.random() < chance

    def expression(self, kind, scope, depth):
        choose, chance = self.random.choice, self.random.random
        if depth <= 0 or kind not in grammar.EXPRESSIONS or chance() < 0.2:
            known = [form for found, form in scope if found == kind and (depth >= 0 or "{" not in form)]
            form = choose(known if known and chance() < 0.8 else grammar.LITERALS[kind])
            return self.fill(kind, form, kind, scope, min(depth, 0) - 1)
        if self.may_loop(kind, 0.1):
            return self.loop(kind, choose(grammar.LOOPS), kind, scope, depth - 1)
        form = choose(self.general if chance() < 0.45 else grammar.EXPRESSIONS[kind])
        return self.fill(kind, form, kind, scope, depth - 1)

    def surprise(self, kind, scope, depth):
        numeric = kind in ("Int", "Num") and self.random.random() < 0.6
        form = self.random.choice(grammar.NUMERIC_SURPRISES if numeric else grammar.SURPRISES)
        return self.fill(kind, form, kind, scope, min(depth, 1))

    def case(self, kind, scope, depth):
        if self.may_loop(kind, 0.3):
            return self.loop(kind, self.random.choice(grammar.BLOCK_LOOPS), kind, scope, depth - 1)
        return self.fill(kind, self.random.choice(grammar.CASES), kind, scope, depth - 1)

    def block(self, kind, scope, depth):
        lines, results = [], []
        for _ in range(self.random.randint(depth // 2, depth) if depth > 0 else 0):
            defined, other = self.kind(), self.kind(data=True)
            looping = self.may_loop(defined, 0.2)
            form, use = self.random.choice(grammar.LOOP_STATEMENTS if looping else grammar.STATEMENTS)
            name = str(next(self.numbers))
            form = re.sub(r"\$([vw])", rf"\g<1>{name}", form) + "\n"
            lines.append((self.loop if looping else self.fill)("statement", form, defined, scope, depth - 1, other))
            if use is not None:
                use = use.replace("$", "").replace("{T}", f"{{{defined}}}").replace("{U}", f"{{{other}}}")
                use = re.sub(r"[vw]", rf"\g<0>{name}", use, count=1)
                scope = [*scope, *[(defined, use)] * 2]
                results.append((defined, use))
        for defined, use in results:
            if self.random.random() < 0.5:
                lines.append(self.fill("statement", f"IO.println {use}\n", defined, scope, 0))
        last = self.case if depth > 0 and self.random.random() < 0.25 else self.expression
        return Piece("block " + kind, [*lines, last(kind, scope, depth)])


def generate(seed, large=False):
    return Generator(seed, 3 if _is_large(seed, large) else 2).program()


def _is_large(seed, large):
    return large or seed % _LARGE_EVERY == _LARGE_EVERY - 1


_TIERS = (
    *[{}] * 4,
    {"base_threshold": 1},
    {"base_threshold": 25},
    {"base_threshold": 1, "top_tier": False},
    *[{"base_threshold": 1, "jit_threshold": None}] * 2,
)
"""Python hands over to the top tier, at once or through the base tier. The last compiles quick units by evidence, and
runs again with those that it has kept."""


def case_of(seed, large=False):
    """A seed's program, with the engine options that it is compared under."""
    chosen = random.Random(f"options {seed}")
    options = {"verify": True, "jit_threshold": chosen.choice([2, 3, 4, 5, 6, 7]), **_SETTINGS[seed % len(_SETTINGS)]}
    if chosen.random() < 0.4:
        options["stress_deopt"] = chosen.choice([2, 3, 5, 7, 13, 29])
    allowance = float("inf") if _is_large(seed, large) else chosen.choice([40, 60, 90])
    return Case(source_of(generate(seed, large)), options | chosen.choice(_TIERS), allowance)
