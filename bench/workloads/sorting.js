"use strict";

const setup = (size) => size;

function run(size) {
  let total = 0;
  for (let round = 0; round < size; round++) {
    const orders = [];
    for (let i = 0; i < size * 1000; i++) if (i % 4 !== 3) orders.push({ id: i, price: (i * i + round) % 1000003 | 0 });
    orders.sort((a, b) => a.price - b.price);
    for (let rank = 0; rank < orders.length; rank++) total += (rank % 10) * orders[rank].id;
  }
  return total;
}

module.exports = { setup, run };
