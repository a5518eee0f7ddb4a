class Cons:
    __slots__ = ("head", "tail")

    def __init__(self, head, tail):
        self.head = head
        self.tail = tail


def mapped(cells, function):
    start = last = Cons(0, None)
    while cells is not None:
        last.tail = last = Cons(function(cells.head), None)
        cells = cells.tail
    return start.tail


def filtered(cells, keep):
    start = last = Cons(0, None)
    while cells is not None:
        if keep(cells.head):
            last.tail = last = Cons(cells.head, None)
        cells = cells.tail
    return start.tail


def reverse(cells):
    result = None
    while cells is not None:
        result = Cons(cells.head, result)
        cells = cells.tail
    return result


def fold(cells, result, function):
    while cells is not None:
        result = function(result, cells.head)
        cells = cells.tail
    return result


def setup(size):
    return size


def run(rounds):
    total = 0
    for turn in range(rounds):
        cells = None
        for i in range(1000):
            cells = Cons(i + turn, cells)
        kept = filtered(mapped(cells, lambda x: x * 3 + 1), lambda x: x % 4 != 0)
        total += fold(reverse(kept), 0, lambda so_far, x: x - so_far)
    return total
