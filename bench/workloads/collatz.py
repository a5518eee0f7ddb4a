def steps(n):
    count = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        count += 1
    return count


def setup(size):
    return size


def run(limit):
    total = 0
    for start in range(1, limit + 1):
        total += steps(start)
    return total
