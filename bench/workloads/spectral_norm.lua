local function entry(i, j) return 1 / ((i + j) * (i + j + 1) / 2 + i + 1) end

local function times(transposed, vector)
  local result = {}
  for i = 1, #vector do
    local sum = 0
    if transposed then
      for j = 1, #vector do sum = sum + entry(j - 1, i - 1) * vector[j] end
    else
      for j = 1, #vector do sum = sum + entry(i - 1, j - 1) * vector[j] end
    end
    result[i] = sum
  end
  return result
end

local function times_both(vector) return times(true, times(false, vector)) end

local function dot(u, v)
  local sum = 0
  for i = 1, #u do sum = sum + u[i] * v[i] end
  return sum
end

local function setup(size) return size end

local function run(size)
  local u = {}
  for i = 1, size do u[i] = 1 end
  for _ = 1, 9 do u = times_both(u) end
  local v = times_both(u)
  return math.floor(math.sqrt(dot(u, v) / dot(u, u)) * 1e9)
end

return { setup = setup, run = run }
