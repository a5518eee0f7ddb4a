"use strict";

// Not an Error, which would record a stack trace.
class Rejected {
  constructor(amount) { this.amount = amount; }
}

function validate(amount) {
  if (amount % 10 === 0) throw new Rejected(amount);
  return amount % 100;
}

const price = (amount) => validate(amount) * 3 + 1;

const setup = (size) => Array.from({ length: size * 1000 }, (_, i) => (i * i + 7 * i) % 1000003 | 0);

function run(amounts) {
  let total = 0;
  for (let round = 0; round < amounts.length / 1000; round++) {
    for (let i = 0; i < amounts.length; i++) {
      try {
        total += price(amounts[i] + round);
      } catch (problem) {
        if (!(problem instanceof Rejected)) throw problem;
        total += problem.amount % 7;
      }
    }
  }
  return total;
}

module.exports = { setup, run };
