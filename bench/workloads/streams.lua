local function count_from(n)
  return function()
    n = n + 1
    return n - 1
  end
end

local function map(stream, f) return function() return f(stream()) end end

local function filter(stream, keep)
  return function()
    local x = stream()
    while not keep(x) do x = stream() end
    return x
  end
end

local function setup(size) return size end

local function run(count)
  local stream = filter(map(count_from(1), function(x) return x * 7 % 1000 end), function(x) return x % 3 ~= 0 end)
  local total = 0
  for _ = 1, count do total = total + stream() end
  return total
end

return { setup = setup, run = run }
