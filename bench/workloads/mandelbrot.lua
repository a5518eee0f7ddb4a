local function iterations(cx, cy)
  local x, y = 0, 0
  for count = 0, 99 do
    if x * x + y * y > 4 then return count end
    x, y = x * x - y * y + cx, 2 * x * y + cy
  end
  return 100
end

local function setup(size) return size end

local function run(size)
  local total = 0
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      total = total + iterations(3 * column / size - 2, 2 * row / size - 1)
    end
  end
  return total
end

return { setup = setup, run = run }
