from functools import reduce


def step(n):
    if n % 3 == 0:
        return lambda x: x + n
    if n % 3 == 1:
        return lambda x: (x * 3 + n) % 10007
    return lambda x: x if x > n else n


def compose(f, g):
    return lambda x: g(f(x))


def setup(size):
    return size


def run(rounds):
    total = 0
    for turn in range(rounds):
        chain = reduce(compose, [step((turn + i * 7) % 1000) for i in range(100)])
        for x in range(10):
            total += chain(x)
    return total
