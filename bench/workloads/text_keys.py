def setup(size):
    return ["word" + str((i * i + 7 * i) % 1000003 % (size * 100)) for i in range(size * 1000)]


def run(words):
    total = 0
    for turn in range(len(words) // 1000):
        counts = {}
        for word in words:
            counts[word] = counts.get(word, turn) + 1
        total += len(counts)
        for word in words:
            total += counts[word]
    return total
