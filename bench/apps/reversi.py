"""A Reversi tournament on a small board, between players that guess, grab, or search with alpha-beta pruning."""

import sys
from collections import defaultdict, namedtuple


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


BLACK, WHITE, BLANK = "x", "o", "."
OPPONENT = {BLACK: WHITE, WHITE: BLACK}
SIDE = 6
INFINITY = 1000000
DIRECTIONS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]


def square_name(index):
    row, column = divmod(index, SIDE)
    return f"{'abcdef'[column]}{row + 1}"


def ray(square, direction):
    row, column = square[0] + direction[0], square[1] + direction[1]
    return [row * SIDE + column, *ray((row, column), direction)] if 0 <= row < SIDE and 0 <= column < SIDE else []


def square_weight(square):
    match sorted(min(position, SIDE - 1 - position) for position in square):
        case 0, 0:
            return 30
        case 0, 1:
            return -6
        case 1, 1:
            return -10
        case 0, _:
            return 4
    return 1


SQUARES = [divmod(index, SIDE) for index in range(SIDE * SIDE)]
RAYS = [[line for direction in DIRECTIONS if len(line := ray(square, direction)) > 1] for square in SQUARES]
WEIGHTS = [square_weight(square) for square in SQUARES]


class Move(namedtuple("Move", "index flips")):
    def __str__(self):
        return "--" if self is PASS else square_name(self.index)


PASS = Move(None, [])


class Board:
    def __init__(self, cells, turn):
        self.cells = cells
        self.turn = turn

    @classmethod
    def opening(cls):
        discs = {"c3": WHITE, "d4": WHITE, "c4": BLACK, "d3": BLACK}
        return cls([discs.get(square_name(index), BLANK) for index in range(SIDE * SIDE)], BLACK)

    def captured(self, line):
        enemy = OPPONENT[self.turn]
        for end, index in enumerate(line):
            if self.cells[index] != enemy:
                return line[:end] if self.cells[index] == self.turn else []
        return []

    def placements(self):
        return [
            Move(index, flips)
            for index, disc in enumerate(self.cells)
            if disc == BLANK and (flips := [flip for line in RAYS[index] for flip in self.captured(line)])
        ]

    def moves(self):
        return self.placements() or ([PASS] if self.play(PASS).placements() else [])

    def play(self, move):
        cells = self.cells.copy()
        if move is not PASS:
            for index in move.index, *move.flips:
                cells[index] = self.turn
        return Board(cells, OPPONENT[self.turn])

    def lead(self, disc):
        return self.cells.count(disc) - self.cells.count(OPPONENT[disc])

    def position_value(self):
        weighed = zip(self.cells, WEIGHTS, strict=True)
        return sum(weight if disc == self.turn else -weight for disc, weight in weighed if disc != BLANK)

    def rows(self):
        return [" ".join(self.cells[row * SIDE : (row + 1) * SIDE]) for row in range(SIDE)]


class Guesser:
    name = "guesser"

    def __init__(self, dice):
        self.dice = dice

    def choose(self, board, moves):
        return self.dice.choose(moves)


class Grabber:
    name = "grabber"

    def choose(self, board, moves):
        return max(moves, key=lambda move: board.play(move).lead(board.turn))


class Blocker:
    name = "blocker"

    def choose(self, board, moves):
        def score(move):
            after = board.play(move)
            return -4 * len(after.placements()) - after.position_value()

        return max(moves, key=score)


class Searcher:
    name = "searcher"

    def __init__(self, depth):
        self.depth = depth
        self.visited = 0

    def choose(self, board, moves):
        return self.best_move(board, moves, self.depth, -INFINITY, INFINITY)[0]

    def best_move(self, board, moves, depth, alpha, beta):
        ordered = moves if len(moves) == 1 else sorted(moves, key=lambda move: -WEIGHTS[move.index])
        best = ordered[0]
        for move in ordered:
            if alpha >= beta:
                break
            value = -self.negamax(board.play(move), depth - 1, -beta, -alpha)
            if value > alpha:
                best, alpha = move, value
        return best, alpha

    def negamax(self, board, depth, alpha, beta):
        self.visited += 1
        if depth == 0:
            return board.position_value()
        moves = board.moves()
        return self.best_move(board, moves, depth, alpha, beta)[1] if moves else 1000 * board.lead(board.turn)


def play_game(dice, black, white):
    board, history = Board.opening(), []
    while moves := board.moves():
        player = black if board.turn == BLACK else white
        move = dice.choose(moves) if len(history) < 4 else player.choose(board, moves)
        history.append(move)
        board = board.play(move)
    return board, history


class Standing:
    def __init__(self):
        self.won = self.drawn = self.lost = self.discs = 0

    def record(self, lead):
        self.discs += lead
        self.won += lead > 0
        self.drawn += lead == 0
        self.lost += lead < 0

    def __str__(self):
        return "".join(f"{x:7}" for x in (self.won, self.drawn, self.lost, self.discs, 3 * self.won + self.drawn))


def main(n):
    dice, searcher = Dice(6006), Searcher(2)
    rivals = [Blocker(), Grabber(), Guesser(dice)]
    table, checksum = defaultdict(Standing), 0
    for round in range(2 * n):
        pairing = [searcher, rivals[round % 3]]
        black, white = pairing if round % 2 == 0 else reversed(pairing)
        board, history = play_game(dice, black, white)
        lead = board.lead(BLACK)
        table[black.name].record(lead)
        table[white.name].record(-lead)
        checksum = digest(checksum, "".join(map(str, history)))
    print(*board.rows(), sep="\n")
    print(*history)
    for name in sorted(table):
        print(f"{name:10}{table[name]}")
    print(f"{searcher.visited} positions, checksum {checksum}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
