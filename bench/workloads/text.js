"use strict";

const setup = (size) => size;

function run(rounds) {
  let total = 0;
  for (let round = 0; round < rounds; round++) {
    const lines = [];
    for (let i = 0; i < 500; i++) lines.push(`item${i},${(i * round) % 1000},${i % 3 === 0 ? "yes" : "no"}`);
    for (const line of lines.join("\n").split("\n")) {
      const fields = line.split(",");
      total += fields[2] === "yes" ? Number(fields[1]) : fields[0].length;
    }
  }
  return total;
}

module.exports = { setup, run };
