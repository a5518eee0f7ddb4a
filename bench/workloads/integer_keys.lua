local function setup(size)
  local keys = {}
  for i = 0, size * 1000 - 1 do keys[i + 1] = (i * i + 7 * i) % 1000003 % (size * 250) * 37 end
  return keys
end

local function run(keys)
  local total = 0
  for round = 0, #keys / 1000 - 1 do
    local counts = {}
    for i = 1, #keys do
      local count = counts[keys[i]]
      if not count then count, total = 0, total + 1 end
      counts[keys[i]] = count + 1
    end
    for i = 1, #keys do total = total + (counts[keys[i] + round * 37] or 0) end
  end
  return total
end

return { setup = setup, run = run }
