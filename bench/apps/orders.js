// A wholesaler's month: checks orders, prices them, takes stock from warehouses, invoices, and reports to the owner.
class Dice {
  constructor(seed) { this.state = seed; }
  roll(sides) {
    this.state = (this.state * 16807) % 2147483647;
    return this.state % sides;
  }
  between(low, high) { return low + this.roll(high - low + 1); }
  choose(options) { return options[this.roll(options.length)]; }
}

const digest = (sum, text) => Buffer.from(text).reduce((total, byte) => (total * 131 + byte) % 998244353, sum);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const DAY = 86400000;
const addDays = (date, days) => new Date(date.getTime() + days * DAY);
const isoDate = (date) => date.toISOString().slice(0, 10);
const thousands = (n) => (n < 1000 ? `${n}` : `${thousands(Math.floor(n / 1000))},${`${n % 1000}`.padStart(3, "0")}`);

class Money {
  constructor(cents) { this.cents = cents; }
  static sum(amounts) { return amounts.reduce((total, amount) => total.plus(amount), ZERO); }
  plus(other) { return new Money(this.cents + other.cents); }
  minus(other) { return new Money(this.cents - other.cents); }
  times(count) { return new Money(this.cents * count); }
  percent(rate) { return new Money(Math.floor((this.cents * rate + 50) / 100)); }
  toString() { return `${thousands(Math.floor(this.cents / 100))}.${`${this.cents % 100}`.padStart(2, "0")}`; }
}

const ZERO = new Money(0);
const TAX_RATES = { Food: 5, Books: 0, Tools: 23, Garden: 23 };
const REGIONS = ["north", "south", "east", "west"];

class Line {
  constructor(product, quantity, discount) {
    this.product = product;
    this.quantity = quantity;
    this.discount = discount;
  }
  net() { return this.product.price.times(this.quantity).minus(this.discount); }
  tax() { return this.net().percent(TAX_RATES[this.product.category]); }
}

const total = (invoice) => Money.sum(invoice.lines.map((line) => line.net().plus(line.tax()))).plus(invoice.shipping);

class Refusal extends Error {
  constructor(reason, detail) {
    super(reason);
    this.detail = detail;
  }
}

const makeProduct = (dice, index) => ({
  code: `P${100 + index}`,
  category: dice.choose(Object.keys(TAX_RATES)),
  price: new Money(dice.between(99, 7999)),
  grams: dice.between(50, 2500),
});

function makeCustomer(dice, index) {
  const family = dice.choose(["Alder", "Birch", "Cedar", "Hazel", "Rowan"]);
  const name = `${family} ${dice.choose(["Stores", "& Sons", "Market"])} ${index}`, region = dice.choose(REGIONS);
  switch (dice.roll(5)) {
    case 0: return { name, region, discount: 20, limit: new Money(300000), terms: 60 };
    case 1: return { name, region, discount: dice.between(5, 15), limit: new Money(1500000), terms: 30 };
    default: return { name, region, discount: 0, limit: new Money(500000), terms: 14 };
  }
}

const makeItem = (dice, products) => ({
  code: dice.roll(70) === 0 ? "P999" : dice.choose(products).code,
  quantity: dice.roll(90) === 0 ? 0 : dice.choose([1, 1, 2, 3, 5, 12, 24]),
});

const makeOrder = (dice, products, customers, start, number) => ({
  number,
  customer: dice.choose(customers),
  placed: addDays(start, Math.floor(number / 5)),
  items: times(dice.between(1, 5), () => makeItem(dice, products)),
  coupon: dice.roll(6) > 0 ? null : dice.choose(["SPRING", "READ", "SHIPFREE"]),
});

const COUPONS = { SPRING: { Garden: 15 }, READ: { Books: 25 } };

function discountRate(order, product, quantity) {
  const forBulk = quantity >= 24 ? 10 : quantity >= 12 ? 5 : 0;
  return Math.min(order.customer.discount + Math.max(forBulk, COUPONS[order.coupon]?.[product.category] ?? 0), 30);
}

function shippingCost(order, lines, parcels) {
  if (order.coupon === "SHIPFREE" || Money.sum(lines.map((line) => line.net())).cents > 50000) return ZERO;
  const grams = lines.reduce((sum, line) => sum + line.product.grams * line.quantity, 0);
  return new Money(450).times(parcels).plus(new Money(35).times(Math.ceil(grams / 1000)));
}

const nextWorkingDay = (date) => addDays(date, { 6: 2, 0: 1 }[date.getUTCDay()] ?? 0);

function mergeItems(items) {
  const quantities = new Map();
  for (const { code, quantity } of items) quantities.set(code, (quantities.get(code) ?? 0) + quantity);
  return [...quantities].map(([code, quantity]) => ({ code, quantity }));
}

class Shop {
  constructor(dice, products) {
    this.catalogue = new Map(products.map((product) => [product.code, product]));
    const shelves = () => Object.fromEntries(products.map((product) => [product.code, dice.between(5, 45)]));
    this.stock = Object.fromEntries(REGIONS.map((region) => [region, shelves()]));
    this.balances = new Map();
  }
  priceLine(order, { code, quantity }) {
    const product = this.catalogue.get(code);
    if (!product) throw new Refusal("unknown product", code);
    if (quantity <= 0) throw new Refusal("bad quantity", quantity);
    return new Line(product, quantity, product.price.times(quantity).percent(discountRate(order, product, quantity)));
  }
  source(home, line) {
    const nearestFirst = [home, ...REGIONS.filter((region) => region !== home)];
    const found = nearestFirst.find((region) => this.stock[region][line.product.code] >= line.quantity);
    if (!found) throw new Refusal("out of stock", line.product.code);
    return found;
  }
  accept(order) {
    const { customer } = order;
    const lines = mergeItems(order.items).map((item) => this.priceLine(order, item));
    const sources = lines.map((line) => this.source(customer.region, line));
    const due = nextWorkingDay(addDays(order.placed, customer.terms));
    const invoice = { order, lines, shipping: shippingCost(order, lines, new Set(sources).size), due };
    const owed = (this.balances.get(customer.name) ?? ZERO).plus(total(invoice));
    if (owed.cents > customer.limit.cents) throw new Refusal("over limit", owed.minus(customer.limit));
    this.balances.set(customer.name, owed);
    lines.forEach((line, i) => (this.stock[sources[i]][line.product.code] -= line.quantity));
    return invoice;
  }
  runningLow() {
    const onHand = (code) => REGIONS.reduce((sum, region) => sum + this.stock[region][code], 0);
    return [...this.catalogue.keys()].sort().filter((code) => onHand(code) < 25);
  }
}

const sortedRows = (table) => [...table].sort(([a], [b]) => (a < b ? -1 : 1));

function totalsBy(items, key, amount) {
  const sums = new Map();
  for (const item of items) sums.set(key(item), (sums.get(key(item)) ?? ZERO).plus(amount(item)));
  return sortedRows(sums);
}

const formatRows = (title, rows) => [title, ...rows.map(([label, value]) => `  ${label.padEnd(22)}${`${value}`.padStart(12)}`)];

function ageBand(today, invoice) {
  const days = (today - invoice.due) / DAY;
  return days <= 0 ? "not due" : days <= 14 ? "late" : "very late";
}

function formatInvoice(invoice) {
  const rows = invoice.lines.map((line) => [`${line.quantity} x ${line.product.code}`, line.net()]);
  const title = `Invoice ${invoice.order.number} for ${invoice.order.customer.name}, due ${isoDate(invoice.due)}`;
  return formatRows(title, [...rows, ["shipping", invoice.shipping], ["total", total(invoice)]]);
}

function tradeMonth(dice, month) {
  const start = new Date(Date.UTC(2020 + (Math.floor(month / 12) % 30), month % 12, 1));
  const products = times(30, (index) => makeProduct(dice, index));
  const customers = times(20, (index) => makeCustomer(dice, index));
  const shop = new Shop(dice, products), invoices = [], refused = new Map();
  for (let number = 0; number < 140; number++) {
    try {
      invoices.push(shop.accept(makeOrder(dice, products, customers, start, number)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refused.set(error.message, (refused.get(error.message) ?? 0) + 1);
    }
  }
  const best = totalsBy(invoices, (i) => i.order.customer.name, total).sort((a, b) => b[1].cents - a[1].cents);
  const largest = invoices.map((i) => [total(i).cents, i]).sort((a, b) => a[0] - b[0]).reverse().slice(0, 5);
  const today = addDays(start, 45);
  return [
    ...formatRows(`Sales from ${isoDate(start)}`, totalsBy(invoices, (i) => i.order.customer.region, total)),
    ...formatRows("Tax", totalsBy(invoices.flatMap((i) => i.lines), (line) => line.product.category, (line) => line.tax())),
    ...formatRows("Best customers", best.slice(0, 3)),
    ...formatRows("Debts", totalsBy(invoices, (i) => ageBand(today, i), total)),
    ...formatRows("Refused", sortedRows(refused)),
    `Reorder ${shop.runningLow().join(" ")}`,
    ...largest.flatMap(([, invoice]) => formatInvoice(invoice)),
  ];
}

function main(n) {
  const dice = new Dice(7310), count = n;
  let checksum = 0, report;
  for (let month = 1; month <= count; month++) {
    report = tradeMonth(dice, month % count);
    checksum = report.reduce(digest, checksum);
  }
  console.log(report.slice(0, 24).join("\n"));
  console.log(`${count} months, checksum ${checksum}`);
}

main(Number(process.argv[2]));
