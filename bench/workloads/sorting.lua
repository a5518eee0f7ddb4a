-- `table.sort` is not stable, but no two prices are equal below size 500.
local function by_price(a, b) return a.price < b.price end

local function setup(size) return size end

local function run(size)
  local total = 0
  for round = 0, size - 1 do
    local orders, count = {}, 0
    for i = 0, size * 1000 - 1 do
      if i % 4 ~= 3 then
        count = count + 1
        orders[count] = { id = i, price = (i * i + round) % 1000003 }
      end
    end
    table.sort(orders, by_price)
    for rank = 0, count - 1 do total = total + rank % 10 * orders[rank + 1].id end
  end
  return total
end

return { setup = setup, run = run }
