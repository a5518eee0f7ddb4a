def setup(size):
    return [(i * i + 7 * i) % 1000003 for i in range(size * 1000)]


def run(numbers):
    total = 0
    for turn in range(len(numbers) // 1000):
        visits = {}
        for n in numbers:
            point = (n % 101 - 50, n % 97 - 48)
            visits[point] = visits.get(point, 0) + 1
        total += len(visits)
        for n in numbers:
            total += visits.get((n % 101 - 50 + turn % 3, n % 97 - 47), 0)
    return total
