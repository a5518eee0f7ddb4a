local function map(list, f)
  local start = { 0, false }
  local last = start
  while list do
    local cell = { f(list[1]), false }
    last[2], last, list = cell, cell, list[2]
  end
  return start[2]
end

local function filter(list, keep)
  local start = { 0, false }
  local last = start
  while list do
    if keep(list[1]) then
      local cell = { list[1], false }
      last[2], last = cell, cell
    end
    list = list[2]
  end
  return start[2]
end

local function reverse(list)
  local result = false
  while list do result, list = { list[1], result }, list[2] end
  return result
end

local function fold(list, result, f)
  while list do result, list = f(result, list[1]), list[2] end
  return result
end

local function scale(x) return x * 3 + 1 end
local function is_kept(x) return x % 4 ~= 0 end
local function alternate(sum, x) return x - sum end

local function setup(size) return size end

local function run(rounds)
  local total = 0
  for round = 0, rounds - 1 do
    local list = false
    for i = 0, 999 do list = { i + round, list } end
    total = total + fold(reverse(filter(map(list, scale), is_kept)), 0, alternate)
  end
  return total
end

return { setup = setup, run = run }
