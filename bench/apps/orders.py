"""A wholesaler's month: checks orders, prices them, takes stock from warehouses, invoices, and reports to the owner."""

import math
import sys
from collections import Counter, namedtuple
from datetime import date, timedelta


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, sides):
        self.state = self.state * 16807 % 2147483647
        return self.state % sides

    def between(self, low, high):
        return low + self.roll(high - low + 1)

    def choose(self, options):
        return options[self.roll(len(options))]


def digest(total, text):
    for byte in text.encode():
        total = (total * 131 + byte) % 998244353
    return total


class Money:
    def __init__(self, cents=0):
        self.cents = cents

    def __add__(self, other):
        return Money(self.cents + other.cents)

    def __sub__(self, other):
        return Money(self.cents - other.cents)

    def __mul__(self, count):
        return Money(self.cents * count)

    def __lt__(self, other):
        return self.cents < other.cents

    def percent(self, rate):
        return Money((self.cents * rate + 50) // 100)

    def __str__(self):
        return f"{self.cents // 100:,}.{self.cents % 100:02}"


ZERO = Money()
TAX_RATES = {"Food": 5, "Books": 0, "Tools": 23, "Garden": 23}
REGIONS = ["north", "south", "east", "west"]

Product = namedtuple("Product", "code category price grams")
Customer = namedtuple("Customer", "name region discount limit terms", defaults=[14])
Item = namedtuple("Item", "code quantity")
Order = namedtuple("Order", "number customer placed items coupon", defaults=[None])


class Line(namedtuple("Line", "product quantity discount")):
    def net(self):
        return self.product.price * self.quantity - self.discount

    def tax(self):
        return self.net().percent(TAX_RATES[self.product.category])


class Invoice(namedtuple("Invoice", "order lines shipping due")):
    def total(self):
        return sum((line.net() + line.tax() for line in self.lines), ZERO) + self.shipping


class Refusal(Exception):
    def __init__(self, reason, detail):
        super().__init__(reason, detail)
        self.reason = reason


def make_product(dice, index):
    return Product(
        f"P{100 + index}", dice.choose(list(TAX_RATES)), Money(dice.between(99, 7999)), dice.between(50, 2500)
    )


def make_customer(dice, index):
    family = dice.choose(["Alder", "Birch", "Cedar", "Hazel", "Rowan"])
    name = f"{family} {dice.choose(['Stores', '& Sons', 'Market'])} {index}"
    region = dice.choose(REGIONS)
    match dice.roll(5):
        case 0:
            return Customer(name, region, 20, Money(300000), terms=60)
        case 1:
            return Customer(name, region, dice.between(5, 15), Money(1500000), terms=30)
    return Customer(name, region, 0, Money(500000))


def make_item(dice, products):
    code = "P999" if dice.roll(70) == 0 else dice.choose(products).code
    return Item(code, 0 if dice.roll(90) == 0 else dice.choose([1, 1, 2, 3, 5, 12, 24]))


def make_order(dice, products, customers, start, number):
    customer = dice.choose(customers)
    placed = start + timedelta(number // 5)
    items = [make_item(dice, products) for _ in range(dice.between(1, 5))]
    if dice.roll(6) > 0:
        return Order(number, customer, placed, items)
    return Order(number, customer, placed, items, coupon=dice.choose(["SPRING", "READ", "SHIPFREE"]))


COUPONS = {("SPRING", "Garden"): 15, ("READ", "Books"): 25}


def discount_rate(order, product, quantity):
    for_bulk = 10 if quantity >= 24 else 5 if quantity >= 12 else 0
    return min(order.customer.discount + max(for_bulk, COUPONS.get((order.coupon, product.category), 0)), 30)


def shipping_cost(order, lines, parcels):
    if order.coupon == "SHIPFREE" or sum((line.net() for line in lines), ZERO) > Money(50000):
        return ZERO
    grams = sum(line.product.grams * line.quantity for line in lines)
    return Money(450) * parcels + Money(35) * math.ceil(grams / 1000)


def next_working_day(day):
    return day + timedelta(7 - day.weekday()) if day.weekday() >= 5 else day


def merge_items(items):
    quantities = Counter()
    for item in items:
        quantities[item.code] += item.quantity
    return [Item(code, quantity) for code, quantity in quantities.items()]


class Shop:
    def __init__(self, dice, products):
        self.catalogue = {product.code: product for product in products}
        self.stock = {(region, product.code): dice.between(5, 45) for region in REGIONS for product in products}
        self.balances = {}

    def price_line(self, order, item):
        product = self.catalogue.get(item.code)
        if product is None:
            raise Refusal("unknown product", item.code)
        if item.quantity <= 0:
            raise Refusal("bad quantity", item.quantity)
        rate = discount_rate(order, product, item.quantity)
        return Line(product, item.quantity, (product.price * item.quantity).percent(rate))

    def source(self, home, line):
        for region in [home] + [region for region in REGIONS if region != home]:
            if self.stock[region, line.product.code] >= line.quantity:
                return region
        raise Refusal("out of stock", line.product.code)

    def accept(self, order):
        customer = order.customer
        lines = [self.price_line(order, item) for item in merge_items(order.items)]
        sources = [self.source(customer.region, line) for line in lines]
        due = next_working_day(order.placed + timedelta(customer.terms))
        invoice = Invoice(order, lines, shipping_cost(order, lines, len(set(sources))), due)
        owed = self.balances.get(customer.name, ZERO) + invoice.total()
        if owed > customer.limit:
            raise Refusal("over limit", owed - customer.limit)
        self.balances[customer.name] = owed
        for line, region in zip(lines, sources, strict=True):
            self.stock[region, line.product.code] -= line.quantity
        return invoice

    def running_low(self):
        return [code for code in sorted(self.catalogue) if sum(self.stock[region, code] for region in REGIONS) < 25]


def totals_by(items, key, amount):
    sums = {}
    for item in items:
        sums[key(item)] = sums.get(key(item), ZERO) + amount(item)
    return sorted(sums.items())


def format_rows(title, rows):
    return [title] + [f"  {label:22}{value!s:>12}" for label, value in rows]


def age_band(today, invoice):
    days = (today - invoice.due).days
    return "not due" if days <= 0 else "late" if days <= 14 else "very late"


def format_invoice(invoice):
    rows = [(f"{line.quantity} x {line.product.code}", line.net()) for line in invoice.lines]
    title = f"Invoice {invoice.order.number} for {invoice.order.customer.name}, due {invoice.due}"
    return format_rows(title, [*rows, ("shipping", invoice.shipping), ("total", invoice.total())])


def trade_month(dice, month):
    start = date(2020 + month // 12 % 30, 1 + month % 12, 1)
    products = [make_product(dice, index) for index in range(30)]
    customers = [make_customer(dice, index) for index in range(20)]
    shop = Shop(dice, products)
    invoices, refused = [], Counter()
    for number in range(140):
        try:
            invoices.append(shop.accept(make_order(dice, products, customers, start, number)))
        except Refusal as refusal:
            refused[refusal.reason] += 1
    lines = [line for invoice in invoices for line in invoice.lines]
    by_customer = totals_by(invoices, lambda i: i.order.customer.name, Invoice.total)
    today = start + timedelta(45)
    return [
        *format_rows(f"Sales from {start}", totals_by(invoices, lambda i: i.order.customer.region, Invoice.total)),
        *format_rows("Tax", totals_by(lines, lambda line: line.product.category, Line.tax)),
        *format_rows("Best customers", sorted(by_customer, key=lambda row: -row[1].cents)[:3]),
        *format_rows("Debts", totals_by(invoices, lambda i: age_band(today, i), Invoice.total)),
        *format_rows("Refused", sorted(refused.items())),
        "Reorder " + " ".join(shop.running_low()),
        *(row for invoice in sorted(invoices, key=Invoice.total)[::-1][:5] for row in format_invoice(invoice)),
    ]


def main(n):
    dice, count, checksum = Dice(7310), n, 0
    for month in range(1, count + 1):
        report = trade_month(dice, month % count)
        for line in report:
            checksum = digest(checksum, line)
    print(*report[:24], sep="\n")
    print(f"{count} months, checksum {checksum}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
