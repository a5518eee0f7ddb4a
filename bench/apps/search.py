"""A search engine for help articles: stems and indexes them, corrects and ranks queries, and lays out the results."""

import math
import re
import sys
from collections import namedtuple


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, sides):
        self.state = self.state * 16807 % 2147483647
        return self.state % sides

    def between(self, low, high):
        return low + self.roll(high - low + 1)

    def choose(self, options):
        return options[self.roll(len(options))]


def digest(total, text):
    for byte in text.encode():
        total = (total * 131 + byte) % 998244353
    return total


SUBJECTS = "printer router battery keyboard screen account password invoice camera speaker library update".split()
VERBS = "connects restarted charging blocks printed loading replaces copies failed scanning resets shared".split()
ADVERBS = "slowly quickly rarely silently again twice overnight".split()
OBJECTS = "cables settings batteries files networks pages drivers photos addresses backups queries".split()

Article = namedtuple("Article", "id title body")
Hit = namedtuple("Hit", "article score")


def sentence(dice):
    opening = dice.choose(["The", "Your", "A", "If the", "When a", "Each"])
    core = [
        opening,
        dice.choose(SUBJECTS),
        dice.choose(VERBS),
        dice.choose(["the", "all", "its", "some"]),
        dice.choose(OBJECTS),
    ]
    match dice.roll(4):
        case 0:
            ending = f", {dice.choose(ADVERBS)}."
        case 1:
            ending = f" (see error E{dice.between(10, 29)})."
        case 2:
            ending = f" and {dice.choose(VERBS)}!"
        case _:
            ending = "."
    return " ".join(core) + ending


def write_article(dice, id):
    title = f"{dice.choose(SUBJECTS).capitalize()} {dice.choose(OBJECTS)}"
    return Article(id, title, " ".join(sentence(dice) for _ in range(dice.between(3, 7))))


def misspell(dice, word):
    at = dice.between(1, len(word) - 2)
    return word[:at] + word[at + 1 :] if dice.roll(2) == 0 else word[:at] + "x" + word[at:]


def write_query(dice):
    match dice.roll(4):
        case 0:
            return f"{dice.choose(SUBJECTS)} {dice.choose(VERBS)}"
        case 1:
            return f"+{dice.choose(SUBJECTS)} {dice.choose(OBJECTS)} -{dice.choose(ADVERBS)}"
        case 2:
            return f"{misspell(dice, dice.choose(SUBJECTS))} {dice.choose(OBJECTS).upper()}"
    return f"{dice.choose(VERBS)}_the_{dice.choose(OBJECTS)}"


STOP_WORDS = {"the", "a", "if", "when", "your", "each", "all", "its", "some", "and", "see"}
SUFFIX_RULES = [("sses", "ss"), ("ies", "y"), ("ing", ""), ("ed", ""), ("ly", ""), ("ss", "ss"), ("s", "")]


def stem(word):
    for suffix, replacement in SUFFIX_RULES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 3:
            return word.removesuffix(suffix) + replacement
    return word


def terms(text):
    return [stem(word) for word in re.findall("[a-z0-9]+", text.lower()) if word not in STOP_WORDS]


class Index:
    def __init__(self, articles):
        texts = [terms(f"{article.title} {article.body}") for article in articles]
        self.articles = articles
        self.lengths = [len(words) for words in texts]
        self.postings = {}
        for id, words in enumerate(texts):
            for position, word in enumerate(words):
                self.postings.setdefault(word, {}).setdefault(id, []).append(position)

    def places(self, term):
        return self.postings.get(term, {})

    def positions(self, term, id):
        return self.places(term).get(id, [])

    def vocabulary(self):
        return sorted(self.postings)

    def weight(self, term, id):
        count = len(self.positions(term, id))
        rarity = math.log(1 + len(self.articles) / (1 + len(self.places(term))))
        return rarity * count / (count + 0.5 + self.lengths[id] / 40)


def edit_distance(a, b):
    above = list(range(len(b) + 1))
    for char in a:
        row = [above[0] + 1]
        for i, other in enumerate(b):
            row.append(min(above[i] + (char != other), above[i + 1] + 1, row[-1] + 1))
        above = row
    return above[-1]


def correct(index, term):
    if term in index.postings:
        return term
    scored = [(edit_distance(term, word), word) for word in index.vocabulary() if abs(len(word) - len(term)) <= 1]
    close = [pair for pair in scored if pair[0] <= 2]
    return min(close)[1] if close else term


class Clause:
    def __init__(self, index, text):
        self.words = [correct(index, term) for term in terms(text)]
        self.sign = text[0] if text[0] in "+-" else ""

    def scored_terms(self):
        return [] if self.sign == "-" else self.words

    def admits(self, index, id):
        if self.sign:
            return (id in index.places(self.words[0])) == (self.sign == "+")
        return len(self.words) == 1 or any(
            all(start + offset in index.positions(word, id) for offset, word in enumerate(self.words))
            for start in index.positions(self.words[0], id)
        )

    def __str__(self):
        return self.sign + self.words[0] if len(self.words) == 1 else '"' + " ".join(self.words) + '"'


def scored_terms(clauses):
    return [term for clause in clauses for term in clause.scored_terms()]


def run_query(index, clauses):
    wanted = scored_terms(clauses)
    hits = [
        Hit(index.articles[id], math.floor(sum(index.weight(term, id) for term in wanted) * 100))
        for id in sorted({id for term in wanted for id in index.places(term)})
        if all(clause.admits(index, id) for clause in clauses)
    ]
    return sorted(hits, key=lambda hit: -hit.score)


def highlight(wanted, word):
    return f"*{word}*" if any(term in wanted for term in terms(word)) else word


def snippet(article, wanted):
    words = [highlight(wanted, word) for word in article.body.split(" ")]
    first = next((i for i, word in enumerate(words) if word.startswith("*")), 0)
    start = max(0, first - 4)
    return (["..."] if start > 0 else []) + words[start : start + 16] + (["..."] if start + 16 < len(words) else [])


def wrap(width, words):
    line = []
    for word in words:
        if line and len(" ".join([*line, word])) > width:
            yield justify(width, line)
            line = []
        line.append(word)
    yield " ".join(line)


def justify(width, words):
    if len(words) == 1:
        return words[0]
    each, extra = divmod(width - sum(map(len, words)), len(words) - 1)
    return "".join(word + " " * (each + (i < extra)) for i, word in enumerate(words[:-1])) + words[-1]


def format_hit(wanted, hit):
    yield f"  {hit.article.title} ".ljust(40, ".") + f"{hit.score:5}"
    for line in wrap(41, snippet(hit.article, wanted)):
        yield "    " + line


def answer(index, query):
    clauses = [Clause(index, text) for text in query.split(" ")]
    hits = run_query(index, clauses)
    yield f"{query} => {' '.join(map(str, clauses))} ({len(hits)} found)"
    for hit in hits[:2]:
        yield from format_hit(scored_terms(clauses), hit)


def commonest(index, count):
    def uses(term):
        return sum(map(len, index.places(term).values()))

    return " ".join(f"{term}:{uses(term)}" for term in sorted(index.vocabulary(), key=uses, reverse=True)[:count])


def search_collection(dice):
    index = Index([write_article(dice, id) for id in range(24)])
    queries = [write_query(dice) for _ in range(8)]
    heading = f"{len(index.postings)} terms, {commonest(index, 5)}"
    return [heading, *(line for query in queries for line in answer(index, query))]


def main(n):
    dice, count, checksum = Dice(1851), 2 * n, 0
    for _ in range(count):
        lines = search_collection(dice)
        for line in lines:
            checksum = digest(checksum, line)
    print(*lines[:10], sep="\n")
    print(f"{count} collections, checksum {checksum}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
