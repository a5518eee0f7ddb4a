class Constant:
    def __init__(self, value):
        self.value = value

    def derive(self):
        return Constant(0)

    def evaluate(self, x):
        return self.value


class Variable:
    def derive(self):
        return Constant(1)

    def evaluate(self, x):
        return x


class Sum:
    def __init__(self, left, right):
        self.left = left
        self.right = right

    def derive(self):
        return add(self.left.derive(), self.right.derive())

    def evaluate(self, x):
        return self.left.evaluate(x) + self.right.evaluate(x)


class Product:
    def __init__(self, left, right):
        self.left = left
        self.right = right

    def derive(self):
        return add(multiply(self.left.derive(), self.right), multiply(self.left, self.right.derive()))

    def evaluate(self, x):
        return self.left.evaluate(x) * self.right.evaluate(x)


X = Variable()


def add(a, b):
    if type(a) is Constant and a.value == 0:
        return b
    return a if type(b) is Constant and b.value == 0 else Sum(a, b)


def multiply(a, b):
    if type(a) is Constant and 0 <= a.value <= 1:
        return b if a.value else a
    if type(b) is Constant and 0 <= b.value <= 1:
        return a if b.value else b
    return Product(a, b)


def polynomial(seed):
    product = X
    for i in range(8):
        product = Product(product, Sum(X, Constant((seed + i) % 5)))
    return product


def setup(size):
    return size


def run(rounds):
    return sum(polynomial(turn).derive().derive().derive().evaluate(turn % 3) for turn in range(rounds))
