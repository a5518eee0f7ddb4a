"use strict";

function ackermann(m, n) {
  for (; m > 0; m--) n = n === 0 ? 1 : ackermann(m, n - 1);
  return n + 1;
}

const setup = (size) => size;
const run = (n) => ackermann(2, n);

module.exports = { setup, run };
