class Order:
    __slots__ = ("id", "price")

    def __init__(self, id, price):
        self.id = id
        self.price = price


def setup(size):
    return size


def run(size):
    total = 0
    for turn in range(size):
        orders = [Order(i, (i * i + turn) % 1000003) for i in range(size * 1000) if i % 4 != 3]
        orders.sort(key=lambda order: order.price)
        for rank, order in enumerate(orders):
            total += rank % 10 * order.id
    return total
