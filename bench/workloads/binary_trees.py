def build(depth):
    return None if depth == 0 else (build(depth - 1), build(depth - 1))


def count(tree):
    return 0 if tree is None else 1 + count(tree[0]) + count(tree[1])


def setup(size):
    return size


def run(trees):
    kept = build(12)
    return sum(count(build(12)) for _ in range(trees)) + count(kept)
