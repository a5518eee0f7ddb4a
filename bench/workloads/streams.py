import itertools


def setup(size):
    return size


def run(count):
    mapped = (x * 7 % 1000 for x in itertools.count(1))
    kept = (x for x in mapped if x % 3 != 0)
    return sum(itertools.islice(kept, count))
