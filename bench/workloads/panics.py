class Rejected(Exception):
    def __init__(self, amount):
        self.amount = amount


def validate(amount):
    if amount % 10 == 0:
        raise Rejected(amount)
    return amount % 100


def price(amount):
    return validate(amount) * 3 + 1


def setup(size):
    return [(i * i + 7 * i) % 1000003 for i in range(size * 1000)]


def run(amounts):
    total = 0
    for turn in range(len(amounts) // 1000):
        for amount in amounts:
            try:
                total += price(amount + turn)
            except Rejected as problem:
                total += problem.amount % 7
    return total
