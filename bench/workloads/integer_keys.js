"use strict";

const setup = (size) =>
  Array.from({ length: size * 1000 }, (_, i) => ((((i * i + 7 * i) % 1000003) % (size * 250)) * 37) | 0);

function run(keys) {
  let total = 0;
  for (let round = 0; round < keys.length / 1000; round++) {
    const counts = new Map();
    for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
    total += counts.size;
    for (const key of keys) total += counts.get(key + round * 37) ?? 0;
  }
  return total;
}

module.exports = { setup, run };
