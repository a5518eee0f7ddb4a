local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local function setup(size) return size end
local function run(n) return fib(n) end

return { setup = setup, run = run }
