"use strict";

function iterations(cx, cy) {
  let x = 0, y = 0, count = 0;
  for (; count < 100 && x * x + y * y <= 4; count++) {
    const nextX = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = nextX;
  }
  return count;
}

const setup = (size) => size;

function run(size) {
  let total = 0;
  for (let row = 0; row < size; row++)
    for (let column = 0; column < size; column++) total += iterations((3 * column) / size - 2, (2 * row) / size - 1);
  return total;
}

module.exports = { setup, run };
