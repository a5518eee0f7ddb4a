"use strict";

function* countFrom(n) {
  for (;;) yield n++;
}

function* map(stream, f) {
  for (const x of stream) yield f(x);
}

function* filter(stream, keep) {
  for (const x of stream) if (keep(x)) yield x;
}

const setup = (size) => size;

function run(count) {
  const stream = filter(map(countFrom(1), (x) => (x * 7) % 1000), (x) => x % 3 !== 0);
  let total = 0;
  for (let i = 0; i < count; i++) total += stream.next().value;
  return total;
}

module.exports = { setup, run };
