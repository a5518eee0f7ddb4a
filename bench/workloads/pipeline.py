def setup(size):
    return [(i * i + 7 * i) % 1000003 for i in range(size * 1000)]


def run(numbers):
    total = 0
    for turn in range(len(numbers) // 1000):
        scaled = [x * 3 + turn for x in numbers]
        kept = [x for x in scaled if x % 5 != 0]
        total += sum([x % 1000 for x in kept])
    return total
