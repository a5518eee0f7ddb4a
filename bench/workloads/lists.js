"use strict";

const cons = (head, tail) => ({ head, tail });

function map(list, f) {
  const start = cons(0, null);
  for (let last = start; list !== null; list = list.tail) last = last.tail = cons(f(list.head), null);
  return start.tail;
}

function filter(list, keep) {
  const start = cons(0, null);
  for (let last = start; list !== null; list = list.tail) if (keep(list.head)) last = last.tail = cons(list.head, null);
  return start.tail;
}

function reverse(list) {
  let result = null;
  for (; list !== null; list = list.tail) result = cons(list.head, result);
  return result;
}

function fold(list, result, f) {
  for (; list !== null; list = list.tail) result = f(result, list.head);
  return result;
}

const setup = (size) => size;

function run(rounds) {
  let total = 0;
  for (let round = 0; round < rounds; round++) {
    let list = null;
    for (let i = 0; i < 1000; i++) list = cons(i + round, list);
    const kept = filter(map(list, (x) => x * 3 + 1), (x) => x % 4 !== 0);
    total += fold(reverse(kept), 0, (sum, x) => x - sum);
  }
  return total;
}

module.exports = { setup, run };
