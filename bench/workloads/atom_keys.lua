-- A table matches tables by identity, so a key of two parts is a table of tables.
local function setup(size)
  local numbers = {}
  for i = 0, size * 1000 - 1 do numbers[i + 1] = (i * i + 7 * i) % 1000003 end
  return numbers
end

local function run(numbers)
  local total = 0
  for round = 0, #numbers / 1000 - 1 do
    local visits = {}
    for i = 1, #numbers do
      local x, y = numbers[i] % 101 - 50, numbers[i] % 97 - 48
      local column = visits[x]
      if not column then
        column = {}
        visits[x] = column
      end
      local count = column[y]
      if not count then count, total = 0, total + 1 end
      column[y] = count + 1
    end
    for i = 1, #numbers do
      local column = visits[numbers[i] % 101 - 50 + round % 3]
      if column then total = total + (column[numbers[i] % 97 - 47] or 0) end
    end
  end
  return total
end

return { setup = setup, run = run }
