local function build(depth)
  if depth == 0 then return false end
  return { build(depth - 1), build(depth - 1) }
end

local function count(tree)
  if not tree then return 0 end
  return 1 + count(tree[1]) + count(tree[2])
end

local function setup(size) return size end

local function run(trees)
  local kept, total = build(12), 0
  for _ = 1, trees do total = total + count(build(12)) end
  return total + count(kept)
end

return { setup = setup, run = run }
