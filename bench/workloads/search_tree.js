"use strict";

const height = (tree) => (tree === null ? 0 : tree.height);
const node = (left, key, right) => ({ left, key, right, height: 1 + Math.max(height(left), height(right)) });

function insert(tree, key) {
  if (tree === null) return node(null, key, null);
  if (key < tree.key) return balance(insert(tree.left, key), tree.key, tree.right);
  return key > tree.key ? balance(tree.left, tree.key, insert(tree.right, key)) : tree;
}

function balance(left, key, right) {
  if (height(left) > height(right) + 1) {
    const inner = left.right;
    if (height(left.left) >= height(inner)) return node(left.left, left.key, node(inner, key, right));
    return node(node(left.left, left.key, inner.left), inner.key, node(inner.right, key, right));
  }
  if (height(right) > height(left) + 1) {
    const inner = right.left;
    if (height(right.right) >= height(inner)) return node(node(left, key, inner), right.key, right.right);
    return node(node(left, key, inner.left), inner.key, node(inner.right, right.key, right.right));
  }
  return node(left, key, right);
}

const weight = (tree, depth) =>
  tree === null ? 0 : weight(tree.left, depth + 1) + tree.key * depth + weight(tree.right, depth + 1);

const setup = (size) => Array.from({ length: size }, (_, i) => (i * i + 7 * i) % 1000003 | 0);
const run = (keys) => weight(keys.reduce((tree, key) => insert(tree, key), null), 1);

module.exports = { setup, run };
