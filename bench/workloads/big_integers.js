"use strict";

const setup = (size) => size;

function run(wanted) {
  let q = 1n, r = 0n, t = 1n, k = 1n, found = 0, total = 0;
  while (found < wanted) {
    const digit = (q * 3n + r) / t;
    if (digit === (q * 4n + r) / t) {
      q *= 10n;
      r = (r - digit * t) * 10n;
      total += Number(digit) * ++found;
    } else {
      const odd = 2n * k + 1n;
      r = (q * 2n + r) * odd;
      q *= k++;
      t *= odd;
    }
  }
  return total;
}

module.exports = { setup, run };
