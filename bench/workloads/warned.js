"use strict";

// A number cannot carry a warning, so warnings go to a list that is passed along.
function clamp(amount, warnings) {
  if (amount % 10 !== 0) return amount % 100;
  warnings.push({ amount });
  return 50;
}

const price = (amount, warnings) => clamp(amount, warnings) * 3 + 1;

const setup = (size) => Array.from({ length: size * 1000 }, (_, i) => (i * i + 7 * i) % 1000003 | 0);

function run(amounts) {
  const warnings = [];
  let total = 0;
  for (let round = 0; round < amounts.length / 1000; round++) {
    for (let i = 0; i < amounts.length; i++) {
      total += price(amounts[i] + round, warnings);
      if (warnings.length > 0) total += warnings.pop().amount % 7;
    }
  }
  return total;
}

module.exports = { setup, run };
