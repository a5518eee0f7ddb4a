class Operation:
    def __init__(self, n):
        self.n = n


class Add(Operation):
    def apply(self, x):
        return x + self.n


class Double(Operation):
    def apply(self, x):
        return x * 2 + self.n


class Triple(Operation):
    def apply(self, x):
        return x * 3 + self.n


class Scale(Operation):
    def apply(self, x):
        return x * self.n


class Square(Operation):
    def apply(self, x):
        return x * x + self.n


class Wrap(Operation):
    def apply(self, x):
        return x % (self.n + 1)


class Mirror(Operation):
    def apply(self, x):
        return 1000 - x + self.n


class Raise(Operation):
    def apply(self, x):
        return max(x, self.n)


class Lower(Operation):
    def apply(self, x):
        return min(x, self.n)


class Blend(Operation):
    def apply(self, x):
        return x * self.n + x


class Offset(Operation):
    def apply(self, x):
        return x + self.n * self.n


class Shift(Operation):
    def apply(self, x):
        return x + self.n * 16


KINDS = [Add, Double, Triple, Scale, Square, Wrap, Mirror, Raise, Lower, Blend, Offset, Shift]


def setup(size):
    numbers = [(i * i + 7 * i) % 1000003 for i in range(size * 1000)]
    return [KINDS[n % 12](n % 101) for n in numbers]


def run(operations):
    total = 0
    for turn in range(len(operations) // 1000):
        x = turn % 100
        for operation in operations:
            total += operation.apply(x)
    return total
