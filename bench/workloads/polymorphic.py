class Square:
    def __init__(self, side):
        self.side = side

    def area(self, margin):
        return (self.side + margin) * (self.side + margin)


class Rectangle:
    def __init__(self, width, height):
        self.width = width
        self.height = height

    def area(self, margin):
        return (self.width + margin) * (self.height + margin)


class Frame:
    def __init__(self, outer, inner):
        self.outer = outer
        self.inner = inner

    def area(self, margin):
        return (self.outer + margin) * self.outer - self.inner * self.inner


def make(n):
    if n % 3 == 0:
        return Square(n % 10)
    return Rectangle(n % 10, n % 7) if n % 3 == 1 else Frame(7 + n % 10, n % 7)


def setup(size):
    return [make((i * i + 7 * i) % 1000003) for i in range(size * 1000)]


def run(shapes):
    total = 0
    for turn in range(len(shapes) // 1000):
        margin = turn % 4
        for shape in shapes:
            total += shape.area(margin)
    return total
