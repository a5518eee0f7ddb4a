local find, sub = string.find, string.sub

local function split(text, separator)
  local parts, count, start = {}, 1, 1
  while true do
    local at = find(text, separator, start, true)
    if not at then break end
    parts[count], count, start = sub(text, start, at - 1), count + 1, at + 1
  end
  parts[count] = sub(text, start)
  return parts
end

local function setup(size) return size end

local function run(rounds)
  local total = 0
  for round = 0, rounds - 1 do
    local lines = {}
    for i = 0, 499 do lines[i + 1] = "item" .. i .. "," .. i * round % 1000 .. "," .. (i % 3 == 0 and "yes" or "no") end
    for _, line in ipairs(split(table.concat(lines, "\n"), "\n")) do
      local fields = split(line, ",")
      total = total + (fields[3] == "yes" and tonumber(fields[2]) or #fields[1])
    end
  end
  return total
end

return { setup = setup, run = run }
