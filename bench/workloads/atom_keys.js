"use strict";

// A Map matches objects by identity, so a key of two parts is a Map of Maps.
const setup = (size) => Array.from({ length: size * 1000 }, (_, i) => (i * i + 7 * i) % 1000003 | 0);

function run(numbers) {
  let total = 0;
  for (let round = 0; round < numbers.length / 1000; round++) {
    const visits = new Map();
    for (const n of numbers) {
      const x = (n % 101) - 50, y = (n % 97) - 48;
      let column = visits.get(x);
      if (column === undefined) visits.set(x, (column = new Map()));
      column.set(y, (column.get(y) ?? 0) + 1);
    }
    for (const column of visits.values()) total += column.size;
    for (const n of numbers) total += visits.get((n % 101) - 50 + (round % 3))?.get((n % 97) - 47) ?? 0;
  }
  return total;
}

module.exports = { setup, run };
