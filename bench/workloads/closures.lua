local max = math.max

local function step(n)
  if n % 3 == 0 then return function(x) return x + n end end
  if n % 3 == 1 then return function(x) return (x * 3 + n) % 10007 end end
  return function(x) return max(x, n) end
end

local function compose(f, g) return function(x) return g(f(x)) end end

local function setup(size) return size end

local function run(rounds)
  local total = 0
  for round = 0, rounds - 1 do
    local steps = {}
    for i = 0, 99 do steps[i + 1] = step((round + i * 7) % 1000) end
    local chain = steps[1]
    for i = 2, #steps do chain = compose(chain, steps[i]) end
    for x = 0, 9 do total = total + chain(x) end
  end
  return total
end

return { setup = setup, run = run }
