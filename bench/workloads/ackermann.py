def ackermann(m, n):
    while m > 0:
        n = 1 if n == 0 else ackermann(m, n - 1)
        m -= 1
    return n + 1


def setup(size):
    return size


def run(n):
    return ackermann(2, n)
