local max = math.max
local EMPTY = { height = 0 }

local function node(left, key, right)
  return { left = left, key = key, right = right, height = 1 + max(left.height, right.height) }
end

local function balance(left, key, right)
  if left.height > right.height + 1 then
    local inner = left.right
    if left.left.height >= inner.height then return node(left.left, left.key, node(inner, key, right)) end
    return node(node(left.left, left.key, inner.left), inner.key, node(inner.right, key, right))
  elseif right.height > left.height + 1 then
    local inner = right.left
    if right.right.height >= inner.height then return node(node(left, key, inner), right.key, right.right) end
    return node(node(left, key, inner.left), inner.key, node(inner.right, right.key, right.right))
  end
  return node(left, key, right)
end

local function insert(tree, key)
  if tree == EMPTY then return node(EMPTY, key, EMPTY) end
  if key < tree.key then return balance(insert(tree.left, key), tree.key, tree.right) end
  if key > tree.key then return balance(tree.left, tree.key, insert(tree.right, key)) end
  return tree
end

local function weight(tree, depth)
  if tree == EMPTY then return 0 end
  return weight(tree.left, depth + 1) + tree.key * depth + weight(tree.right, depth + 1)
end

local function setup(size)
  local keys = {}
  for i = 0, size - 1 do keys[i + 1] = (i * i + 7 * i) % 1000003 end
  return keys
end

local function run(keys)
  local tree = EMPTY
  for i = 1, #keys do tree = insert(tree, keys[i]) end
  return weight(tree, 1)
end

return { setup = setup, run = run }
