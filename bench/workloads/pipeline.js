"use strict";

const setup = (size) => Array.from({ length: size * 1000 }, (_, i) => (i * i + 7 * i) % 1000003 | 0);

function run(numbers) {
  let total = 0;
  for (let round = 0; round < numbers.length / 1000; round++) {
    total += numbers
      .map((x) => x * 3 + round)
      .filter((x) => x % 5 !== 0)
      .map((x) => x % 1000)
      .reduce((sum, x) => sum + x, 0);
  }
  return total;
}

module.exports = { setup, run };
