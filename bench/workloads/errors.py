class Rejected:
    def __init__(self, amount):
        self.amount = amount


def validate(amount):
    return Rejected(amount) if amount % 10 == 0 else amount % 100


def price(amount):
    valid = validate(amount)
    return valid if type(valid) is Rejected else valid * 3 + 1


def setup(size):
    return [(i * i + 7 * i) % 1000003 for i in range(size * 1000)]


def run(amounts):
    total = 0
    for turn in range(len(amounts) // 1000):
        for amount in amounts:
            result = price(amount + turn)
            total += result.amount % 7 if type(result) is Rejected else result
    return total
