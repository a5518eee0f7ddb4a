local function setup(size)
  local words = {}
  for i = 0, size * 1000 - 1 do words[i + 1] = "word" .. (i * i + 7 * i) % 1000003 % (size * 100) end
  return words
end

local function run(words)
  local total = 0
  for round = 0, #words / 1000 - 1 do
    local counts = {}
    for i = 1, #words do
      local count = counts[words[i]]
      if not count then count, total = round, total + 1 end
      counts[words[i]] = count + 1
    end
    for i = 1, #words do total = total + counts[words[i]] end
  end
  return total
end

return { setup = setup, run = run }
