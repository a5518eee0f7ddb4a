class Node:
    __slots__ = ("left", "key", "right", "height")

    def __init__(self, left, key, right):
        self.left = left
        self.key = key
        self.right = right
        self.height = 1 + max(height(left), height(right))


def height(tree):
    return 0 if tree is None else tree.height


def insert(tree, key):
    if tree is None:
        return Node(None, key, None)
    if key < tree.key:
        return balance(insert(tree.left, key), tree.key, tree.right)
    return balance(tree.left, tree.key, insert(tree.right, key)) if key > tree.key else tree


def balance(left, key, right):
    if height(left) > height(right) + 1:
        inner = left.right
        if height(left.left) >= height(inner):
            return Node(left.left, left.key, Node(inner, key, right))
        return Node(Node(left.left, left.key, inner.left), inner.key, Node(inner.right, key, right))
    if height(right) > height(left) + 1:
        inner = right.left
        if height(right.right) >= height(inner):
            return Node(Node(left, key, inner), right.key, right.right)
        return Node(Node(left, key, inner.left), inner.key, Node(inner.right, right.key, right.right))
    return Node(left, key, right)


def weight(tree, depth):
    return 0 if tree is None else weight(tree.left, depth + 1) + tree.key * depth + weight(tree.right, depth + 1)


def setup(size):
    return [(i * i + 7 * i) % 1000003 for i in range(size)]


def run(keys):
    tree = None
    for key in keys:
        tree = insert(tree, key)
    return weight(tree, 1)
