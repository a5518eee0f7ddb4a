local new_table = require("table.new")

local function setup(size)
  local numbers = {}
  for i = 0, size * 1000 - 1 do numbers[i + 1] = (i * i + 7 * i) % 1000003 end
  return numbers
end

local function run(numbers)
  local total = 0
  for round = 0, #numbers / 1000 - 1 do
    local scaled, kept, count = new_table(#numbers, 0), {}, 0
    for i = 1, #numbers do scaled[i] = numbers[i] * 3 + round end
    for i = 1, #scaled do
      if scaled[i] % 5 ~= 0 then
        count = count + 1
        kept[count] = scaled[i]
      end
    end
    local reduced = new_table(count, 0)
    for i = 1, count do reduced[i] = kept[i] % 1000 end
    for i = 1, count do total = total + reduced[i] end
  end
  return total
end

return { setup = setup, run = run }
