"use strict";

const CONSTANT = 0, VARIABLE = 1, SUM = 2, PRODUCT = 3;

const make = (kind, value, left, right) => ({ kind, value, left, right });
const constant = (value) => make(CONSTANT, value, null, null);
const is = (expr, value) => expr.kind === CONSTANT && expr.value === value;
const X = make(VARIABLE, 0, null, null);

const add = (a, b) => (is(a, 0) ? b : is(b, 0) ? a : make(SUM, 0, a, b));

function multiply(a, b) {
  if (is(a, 0)) return a;
  if (is(a, 1) || is(b, 0)) return b;
  return is(b, 1) ? a : make(PRODUCT, 0, a, b);
}

function derive(expr) {
  switch (expr.kind) {
    case CONSTANT: return constant(0);
    case VARIABLE: return constant(1);
    case SUM: return add(derive(expr.left), derive(expr.right));
    default: return add(multiply(derive(expr.left), expr.right), multiply(expr.left, derive(expr.right)));
  }
}

function evaluate(expr, x) {
  switch (expr.kind) {
    case CONSTANT: return expr.value;
    case VARIABLE: return x;
    case SUM: return evaluate(expr.left, x) + evaluate(expr.right, x);
    default: return evaluate(expr.left, x) * evaluate(expr.right, x);
  }
}

function polynomial(seed) {
  let product = X;
  for (let i = 0; i < 8; i++) product = make(PRODUCT, 0, product, make(SUM, 0, X, constant((seed + i) % 5)));
  return product;
}

const setup = (size) => size;

function run(rounds) {
  let total = 0;
  for (let round = 0; round < rounds; round++) total += evaluate(derive(derive(derive(polynomial(round)))), round % 3);
  return total;
}

module.exports = { setup, run };
