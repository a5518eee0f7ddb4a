// A search engine for help articles: stems and indexes them, corrects and ranks queries, and lays out the results.
class Dice {
  constructor(seed) { this.state = seed; }
  roll(sides) {
    this.state = (this.state * 16807) % 2147483647;
    return this.state % sides;
  }
  between(low, high) { return low + this.roll(high - low + 1); }
  choose(options) { return options[this.roll(options.length)]; }
}

const digest = (sum, text) => Buffer.from(text).reduce((total, byte) => (total * 131 + byte) % 998244353, sum);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const SUBJECTS = "printer router battery keyboard screen account password invoice camera speaker library update".split(" ");
const VERBS = "connects restarted charging blocks printed loading replaces copies failed scanning resets shared".split(" ");
const ADVERBS = "slowly quickly rarely silently again twice overnight".split(" ");
const OBJECTS = "cables settings batteries files networks pages drivers photos addresses backups queries".split(" ");

function sentence(dice) {
  const slots = [["The", "Your", "A", "If the", "When a", "Each"], SUBJECTS, VERBS, ["the", "all", "its", "some"], OBJECTS];
  const core = slots.map((options) => dice.choose(options)).join(" ");
  switch (dice.roll(4)) {
    case 0: return `${core}, ${dice.choose(ADVERBS)}.`;
    case 1: return `${core} (see error E${dice.between(10, 29)}).`;
    case 2: return `${core} and ${dice.choose(VERBS)}!`;
    default: return `${core}.`;
  }
}

const capitalise = (word) => word[0].toUpperCase() + word.slice(1);

function writeArticle(dice, id) {
  const title = `${capitalise(dice.choose(SUBJECTS))} ${dice.choose(OBJECTS)}`;
  return { id, title, body: times(dice.between(3, 7), () => sentence(dice)).join(" ") };
}

function misspell(dice, word) {
  const at = dice.between(1, word.length - 2);
  return word.slice(0, at) + (dice.roll(2) === 0 ? word.slice(at + 1) : "x" + word.slice(at));
}

function writeQuery(dice) {
  switch (dice.roll(4)) {
    case 0: return `${dice.choose(SUBJECTS)} ${dice.choose(VERBS)}`;
    case 1: return `+${dice.choose(SUBJECTS)} ${dice.choose(OBJECTS)} -${dice.choose(ADVERBS)}`;
    case 2: return `${misspell(dice, dice.choose(SUBJECTS))} ${dice.choose(OBJECTS).toUpperCase()}`;
    default: return `${dice.choose(VERBS)}_the_${dice.choose(OBJECTS)}`;
  }
}

const STOP_WORDS = new Set(["the", "a", "if", "when", "your", "each", "all", "its", "some", "and", "see"]);
const SUFFIX_RULES = [["sses", "ss"], ["ies", "y"], ["ing", ""], ["ed", ""], ["ly", ""], ["ss", "ss"], ["s", ""]];

function stem(word) {
  const rule = SUFFIX_RULES.find(([suffix]) => word.endsWith(suffix) && word.length - suffix.length >= 3);
  return rule ? word.slice(0, -rule[0].length) + rule[1] : word;
}

const terms = (text) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).filter((word) => !STOP_WORDS.has(word)).map(stem);

class Index {
  constructor(articles) {
    const texts = articles.map((article) => terms(`${article.title} ${article.body}`));
    this.articles = articles;
    this.lengths = texts.map((words) => words.length);
    this.postings = new Map();
    texts.forEach((words, id) => words.forEach((word, position) => {
      this.postings.set(word, this.places(word).set(id, [...this.positions(word, id), position]));
    }));
  }
  places(term) { return this.postings.get(term) ?? new Map(); }
  positions(term, id) { return this.places(term).get(id) ?? []; }
  vocabulary() { return [...this.postings.keys()].sort(); }
  weight(term, id) {
    const count = this.positions(term, id).length;
    const rarity = Math.log(1 + this.articles.length / (1 + this.places(term).size));
    return (rarity * count) / (count + 0.5 + this.lengths[id] / 40);
  }
}

function editDistance(a, b) {
  let above = times(b.length + 1, (i) => i);
  for (const char of a) {
    const row = [above[0] + 1];
    for (let i = 0; i < b.length; i++) row.push(Math.min(above[i] + (char === b[i] ? 0 : 1), above[i + 1] + 1, row[i] + 1));
    above = row;
  }
  return above.at(-1);
}

function correct(index, term) {
  if (index.postings.has(term)) return term;
  const similar = index.vocabulary().filter((word) => Math.abs(word.length - term.length) <= 1);
  const close = similar.map((word) => ({ word, distance: editDistance(term, word) })).filter((each) => each.distance <= 2);
  return close.sort((a, b) => a.distance - b.distance)[0]?.word ?? term;
}

class Clause {
  constructor(index, text) {
    this.words = terms(text).map((term) => correct(index, term));
    this.sign = "+-".includes(text[0]) ? text[0] : "";
  }
  scoredTerms() { return this.sign === "-" ? [] : this.words; }
  admits(index, id) {
    if (this.sign) return index.places(this.words[0]).has(id) === (this.sign === "+");
    const followsFrom = (start) => this.words.every((word, offset) => index.positions(word, id).includes(start + offset));
    return this.words.length === 1 || index.positions(this.words[0], id).some(followsFrom);
  }
  toString() { return this.words.length === 1 ? this.sign + this.words[0] : `"${this.words.join(" ")}"`; }
}

const scoredTerms = (clauses) => clauses.flatMap((clause) => clause.scoredTerms());

function runQuery(index, clauses) {
  const wanted = scoredTerms(clauses);
  const score = (id) => Math.floor(wanted.reduce((total, term) => total + index.weight(term, id), 0) * 100);
  return [...new Set(wanted.flatMap((term) => [...index.places(term).keys()]))]
    .sort((a, b) => a - b)
    .filter((id) => clauses.every((clause) => clause.admits(index, id)))
    .map((id) => ({ article: index.articles[id], score: score(id) }))
    .sort((a, b) => b.score - a.score);
}

const highlight = (wanted, word) => (terms(word).some((term) => wanted.includes(term)) ? `*${word}*` : word);

function snippet(article, wanted) {
  const words = article.body.split(" ").map((word) => highlight(wanted, word));
  const start = Math.max(0, words.findIndex((word) => word.startsWith("*")) - 4);
  return [...(start > 0 ? ["..."] : []), ...words.slice(start, start + 16), ...(start + 16 < words.length ? ["..."] : [])];
}

function wrap(width, words) {
  const lines = [];
  let line = [];
  for (const word of words) {
    if (line.length && [...line, word].join(" ").length > width) {
      lines.push(justify(width, line));
      line = [];
    }
    line.push(word);
  }
  return [...lines, line.join(" ")];
}

function justify(width, words) {
  const gaps = words.length - 1, spare = width - words.join("").length;
  const gap = (i) => " ".repeat(Math.floor(spare / gaps) + (i < spare % gaps ? 1 : 0));
  return words.map((word, i) => (i === gaps ? word : word + gap(i))).join("");
}

const formatHit = (wanted, hit) => [
  `  ${hit.article.title} `.padEnd(40, ".") + String(hit.score).padStart(5),
  ...wrap(41, snippet(hit.article, wanted)).map((line) => "    " + line),
];

function answer(index, query) {
  const clauses = query.split(" ").map((text) => new Clause(index, text));
  const hits = runQuery(index, clauses);
  const heading = `${query} => ${clauses.join(" ")} (${hits.length} found)`;
  return [heading, ...hits.slice(0, 2).flatMap((hit) => formatHit(scoredTerms(clauses), hit))];
}

function commonest(index, count) {
  const uses = (term) => [...index.places(term).values()].reduce((total, positions) => total + positions.length, 0);
  const ranked = index.vocabulary().map((term) => [term, uses(term)]).sort((a, b) => b[1] - a[1]);
  return ranked.slice(0, count).map((pair) => pair.join(":")).join(" ");
}

function searchCollection(dice) {
  const index = new Index(times(24, (id) => writeArticle(dice, id)));
  const queries = times(8, () => writeQuery(dice));
  return [`${index.postings.size} terms, ${commonest(index, 5)}`, ...queries.flatMap((query) => answer(index, query))];
}

function main(n) {
  const dice = new Dice(1851), count = 2 * n;
  let checksum = 0, lines;
  for (let done = 0; done < count; done++) {
    lines = searchCollection(dice);
    checksum = lines.reduce(digest, checksum);
  }
  console.log(lines.slice(0, 10).join("\n"));
  console.log(`${count} collections, checksum ${checksum}`);
}

main(Number(process.argv[2]));
