def setup(size):
    return [(i * i + 7 * i) % 1000003 % (size * 250) * 37 for i in range(size * 1000)]


def run(keys):
    total = 0
    for turn in range(len(keys) // 1000):
        counts = {}
        for key in keys:
            counts[key] = counts.get(key, 0) + 1
        total += len(counts)
        for key in keys:
            total += counts.get(key + turn * 37, 0)
    return total
