local function validate(amount)
  if amount % 10 == 0 then return nil, { amount = amount } end
  return amount % 100
end

local function price(amount)
  local valid, problem = validate(amount)
  if not valid then return nil, problem end
  return valid * 3 + 1
end

local function setup(size)
  local amounts = {}
  for i = 0, size * 1000 - 1 do amounts[i + 1] = (i * i + 7 * i) % 1000003 end
  return amounts
end

local function run(amounts)
  local total = 0
  for round = 0, #amounts / 1000 - 1 do
    for i = 1, #amounts do
      local result, problem = price(amounts[i] + round)
      total = total + (result or problem.amount % 7)
    end
  end
  return total
end

return { setup = setup, run = run }
