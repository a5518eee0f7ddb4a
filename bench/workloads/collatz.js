"use strict";

function steps(n) {
  let count = 0;
  for (; n !== 1; count++) {
    const half = Math.floor(n / 2); // values pass 2^32, where `%` is slow and `>>` is wrong
    n = half * 2 === n ? half : 3 * n + 1;
  }
  return count;
}

const setup = (size) => size;

function run(limit) {
  let total = 0;
  for (let start = 1; start <= limit; start++) total += steps(start);
  return total;
}

module.exports = { setup, run };
