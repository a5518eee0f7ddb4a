"use strict";

const setup = (size) =>
  Array.from({ length: size * 1000 }, (_, i) => "word" + (((i * i + 7 * i) % 1000003) % (size * 100)));

function run(words) {
  let total = 0;
  for (let round = 0; round < words.length / 1000; round++) {
    const counts = new Map();
    for (const word of words) counts.set(word, (counts.get(word) ?? round) + 1);
    total += counts.size;
    for (const word of words) total += counts.get(word);
  }
  return total;
}

module.exports = { setup, run };
