-- A number cannot carry a warning, so warnings go to a list that is passed along.
local function clamp(amount, warnings)
  if amount % 10 ~= 0 then return amount % 100 end
  warnings[#warnings + 1] = { amount = amount }
  return 50
end

local function price(amount, warnings) return clamp(amount, warnings) * 3 + 1 end

local function setup(size)
  local amounts = {}
  for i = 0, size * 1000 - 1 do amounts[i + 1] = (i * i + 7 * i) % 1000003 end
  return amounts
end

local function run(amounts)
  local total, warnings = 0, {}
  for round = 0, #amounts / 1000 - 1 do
    for i = 1, #amounts do
      total = total + price(amounts[i] + round, warnings)
      if warnings[1] then total = total + table.remove(warnings).amount % 7 end
    end
  end
  return total
end

return { setup = setup, run = run }
