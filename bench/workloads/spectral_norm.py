import math


def entry(i, j):
    return 1.0 / ((i + j) * (i + j + 1) // 2 + i + 1)


def times(transposed, vector):
    result = []
    for i in range(len(vector)):
        total = 0.0
        for j, x in enumerate(vector):
            total += (entry(j, i) if transposed else entry(i, j)) * x
        result.append(total)
    return result


def times_both(vector):
    return times(True, times(False, vector))


def dot(u, v):
    total = 0.0
    for i, x in enumerate(u):
        total += x * v[i]
    return total


def setup(size):
    return size


def run(size):
    u = [1.0] * size
    for _ in range(9):
        u = times_both(u)
    v = times_both(u)
    return math.floor(math.sqrt(dot(u, v) / dot(u, u)) * 1e9)
