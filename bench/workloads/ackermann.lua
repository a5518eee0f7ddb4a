local function ackermann(m, n)
  if m == 0 then return n + 1 end
  if n == 0 then return ackermann(m - 1, 1) end
  return ackermann(m - 1, ackermann(m, n - 1))
end

local function setup(size) return size end
local function run(n) return ackermann(2, n) end

return { setup = setup, run = run }
