# A number cannot carry a warning, so warnings go to a list that is passed along.
class Clamped:
    def __init__(self, amount):
        self.amount = amount


def clamp(amount, warnings):
    if amount % 10 != 0:
        return amount % 100
    warnings.append(Clamped(amount))
    return 50


def price(amount, warnings):
    return clamp(amount, warnings) * 3 + 1


def setup(size):
    return [(i * i + 7 * i) % 1000003 for i in range(size * 1000)]


def run(amounts):
    total, warnings = 0, []
    for turn in range(len(amounts) // 1000):
        for amount in amounts:
            total += price(amount + turn, warnings)
            if warnings:
                total += warnings.pop().amount % 7
    return total
