"use strict";

const build = (depth) => (depth === 0 ? null : { left: build(depth - 1), right: build(depth - 1) });
const count = (tree) => (tree === null ? 0 : 1 + count(tree.left) + count(tree.right));

const setup = (size) => size;

function run(trees) {
  const kept = build(12);
  let total = 0;
  for (let i = 0; i < trees; i++) total += count(build(12));
  return total + count(kept);
}

module.exports = { setup, run };
