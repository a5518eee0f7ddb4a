"use strict";

const entry = (i, j) => 1 / (((i + j) * (i + j + 1)) / 2 + i + 1);

function times(transposed, vector) {
  const result = new Float64Array(vector.length);
  for (let i = 0; i < vector.length; i++) {
    let sum = 0;
    for (let j = 0; j < vector.length; j++) sum += (transposed ? entry(j, i) : entry(i, j)) * vector[j];
    result[i] = sum;
  }
  return result;
}

const timesBoth = (vector) => times(true, times(false, vector));
const dot = (u, v) => u.reduce((sum, x, i) => sum + x * v[i], 0);

const setup = (size) => size;

function run(size) {
  let u = new Float64Array(size).fill(1);
  for (let round = 0; round < 9; round++) u = timesBoth(u);
  const v = timesBoth(u);
  return Math.floor(Math.sqrt(dot(u, v) / dot(u, u)) * 1e9);
}

module.exports = { setup, run };
