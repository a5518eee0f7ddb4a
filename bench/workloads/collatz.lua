local function steps(n)
  local count = 0
  while n ~= 1 do
    if n % 2 == 0 then n = n / 2 else n = 3 * n + 1 end
    count = count + 1
  end
  return count
end

local function setup(size) return size end

local function run(limit)
  local total = 0
  for start = 1, limit do total = total + steps(start) end
  return total
end

return { setup = setup, run = run }
