"use strict";

function step(n) {
  if (n % 3 === 0) return (x) => x + n;
  return n % 3 === 1 ? (x) => (x * 3 + n) % 10007 : (x) => Math.max(x, n);
}

const setup = (size) => size;

function run(rounds) {
  let total = 0;
  for (let round = 0; round < rounds; round++) {
    const steps = [];
    for (let i = 0; i < 100; i++) steps.push(step((round + i * 7) % 1000));
    const chain = steps.reduce((f, g) => (x) => g(f(x)));
    for (let x = 0; x < 10; x++) total += chain(x);
  }
  return total;
}

module.exports = { setup, run };
