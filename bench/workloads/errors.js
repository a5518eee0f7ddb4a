"use strict";

class Rejected {
  constructor(amount) { this.amount = amount; }
}

const validate = (amount) => (amount % 10 === 0 ? new Rejected(amount) : amount % 100);

function price(amount) {
  const valid = validate(amount);
  return typeof valid === "number" ? valid * 3 + 1 : valid;
}

const setup = (size) => Array.from({ length: size * 1000 }, (_, i) => (i * i + 7 * i) % 1000003 | 0);

function run(amounts) {
  let total = 0;
  for (let round = 0; round < amounts.length / 1000; round++) {
    for (let i = 0; i < amounts.length; i++) {
      const result = price(amounts[i] + round);
      total += typeof result === "number" ? result : result.amount % 7;
    }
  }
  return total;
}

module.exports = { setup, run };
