"use strict";

const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));

const setup = (size) => size;
const run = (n) => fib(n);

module.exports = { setup, run };
