// A Reversi tournament on a small board, between players that guess, grab, or search with alpha-beta pruning.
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

const BLACK = "x", WHITE = "o", BLANK = ".", SIDE = 6, INFINITY = 1000000;
const opponent = (disc) => (disc === BLACK ? WHITE : BLACK);
const DIRECTIONS = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => [row, column])).filter(([r, c]) => r || c);
const SQUARES = Array.from({ length: SIDE * SIDE }, (_, index) => [Math.floor(index / SIDE), index % SIDE]);
const squareName = ([row, column]) => "abcdef"[column] + (row + 1);

function ray(square, direction) {
  const row = square[0] + direction[0], column = square[1] + direction[1];
  return row >= 0 && row < SIDE && column >= 0 && column < SIDE ? [row * SIDE + column, ...ray([row, column], direction)] : [];
}

function squareWeight(square) {
  const [near, far] = square.map((position) => Math.min(position, SIDE - 1 - position)).sort();
  if (near === 0) return far === 0 ? 30 : far === 1 ? -6 : 4;
  return far === 1 ? -10 : 1;
}

const RAYS = SQUARES.map((square) => DIRECTIONS.map((direction) => ray(square, direction)).filter((line) => line.length > 1));
const WEIGHTS = SQUARES.map(squareWeight);
const PASS = { index: -1, flips: [] };
const moveName = (move) => (move === PASS ? "--" : squareName(SQUARES[move.index]));

class Board {
  constructor(cells, turn) {
    this.cells = cells;
    this.turn = turn;
  }
  static opening() {
    const discs = { c3: WHITE, d4: WHITE, c4: BLACK, d3: BLACK };
    return new Board(SQUARES.map((square) => discs[squareName(square)] ?? BLANK), BLACK);
  }
  captured(line) {
    const enemy = opponent(this.turn), end = line.findIndex((index) => this.cells[index] !== enemy);
    return end < 0 || this.cells[line[end]] !== this.turn ? [] : line.slice(0, end);
  }
  placements() {
    const found = [];
    this.cells.forEach((disc, index) => {
      if (disc !== BLANK) return;
      const flips = RAYS[index].flatMap((line) => this.captured(line));
      if (flips.length) found.push({ index, flips });
    });
    return found;
  }
  moves() {
    const own = this.placements();
    return own.length ? own : this.play(PASS).placements().length ? [PASS] : [];
  }
  play(move) {
    const cells = [...this.cells];
    if (move !== PASS) for (const index of [move.index, ...move.flips]) cells[index] = this.turn;
    return new Board(cells, opponent(this.turn));
  }
  count(disc) { return this.cells.filter((each) => each === disc).length; }
  lead(disc) { return this.count(disc) - this.count(opponent(disc)); }
  positionValue() {
    return this.cells.reduce((total, disc, i) => (disc === BLANK ? total : total + (disc === this.turn ? WEIGHTS[i] : -WEIGHTS[i])), 0);
  }
  rows() { return Array.from({ length: SIDE }, (_, row) => this.cells.slice(row * SIDE, (row + 1) * SIDE).join(" ")); }
}

const bestBy = (items, score) =>
  items.map((item) => [item, score(item)]).reduce((best, next) => (next[1] > best[1] ? next : best))[0];

const guesser = (dice) => ({ name: "guesser", choose: (_, moves) => dice.choose(moves) });
const grabber = { name: "grabber", choose: (board, moves) => bestBy(moves, (move) => board.play(move).lead(board.turn)) };
const blocker = {
  name: "blocker",
  choose: (board, moves) => bestBy(moves, (move) => {
    const after = board.play(move);
    return -4 * after.placements().length - after.positionValue();
  }),
};

class Searcher {
  name = "searcher";
  visited = 0;
  constructor(depth) { this.depth = depth; }
  choose(board, moves) { return this.bestMove(board, moves, this.depth, -INFINITY, INFINITY).move; }
  bestMove(board, moves, depth, alpha, beta) {
    const ordered = [...moves].sort((a, b) => WEIGHTS[b.index] - WEIGHTS[a.index]);
    let best = { move: ordered[0], value: alpha };
    for (const move of ordered) {
      if (best.value >= beta) break;
      const value = -this.negamax(board.play(move), depth - 1, -beta, -best.value);
      if (value > best.value) best = { move, value };
    }
    return best;
  }
  negamax(board, depth, alpha, beta) {
    this.visited++;
    if (depth === 0) return board.positionValue();
    const moves = board.moves();
    return moves.length ? this.bestMove(board, moves, depth, alpha, beta).value : 1000 * board.lead(board.turn);
  }
}

function playGame(dice, black, white) {
  const history = [];
  for (let board = Board.opening(); ; board = board.play(history.at(-1))) {
    const moves = board.moves(), player = board.turn === BLACK ? black : white;
    if (!moves.length) return { board, history };
    history.push(history.length < 4 ? dice.choose(moves) : player.choose(board, moves));
  }
}

function record(table, player, lead) {
  const standing = (table[player.name] ??= { won: 0, drawn: 0, lost: 0, discs: 0 });
  standing[lead > 0 ? "won" : lead === 0 ? "drawn" : "lost"]++;
  standing.discs += lead;
}

const formatStanding = ({ won, drawn, lost, discs }) =>
  [won, drawn, lost, discs, 3 * won + drawn].map((x) => String(x).padStart(7)).join("");

function main(n) {
  const dice = new Dice(6006), searcher = new Searcher(2), rivals = [blocker, grabber, guesser(dice)], table = {};
  let checksum = 0, game;
  for (let round = 0; round < 2 * n; round++) {
    const pairing = [searcher, rivals[round % 3]];
    const [black, white] = round % 2 === 0 ? pairing : pairing.reverse();
    game = playGame(dice, black, white);
    const lead = game.board.lead(BLACK);
    record(table, black, lead);
    record(table, white, -lead);
    checksum = digest(checksum, game.history.map(moveName).join(""));
  }
  console.log(game.board.rows().join("\n"));
  console.log(game.history.map(moveName).join(" "));
  for (const name of Object.keys(table).sort()) console.log(name.padEnd(10) + formatStanding(table[name]));
  console.log(`${searcher.visited} positions, checksum ${checksum}`);
}

main(Number(process.argv[2]));
