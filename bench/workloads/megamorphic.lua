local function class(apply) return { __index = { apply = apply } } end

local KINDS = {
  class(function(self, x) return x + self.n end),
  class(function(self, x) return x * 2 + self.n end),
  class(function(self, x) return x * 3 + self.n end),
  class(function(self, x) return x * self.n end),
  class(function(self, x) return x * x + self.n end),
  class(function(self, x) return x % (self.n + 1) end),
  class(function(self, x) return 1000 - x + self.n end),
  class(function(self, x) return math.max(x, self.n) end),
  class(function(self, x) return math.min(x, self.n) end),
  class(function(self, x) return x * self.n + x end),
  class(function(self, x) return x + self.n * self.n end),
  class(function(self, x) return x + self.n * 16 end),
}

local function setup(size)
  local operations = {}
  for i = 0, size * 1000 - 1 do
    local n = (i * i + 7 * i) % 1000003
    operations[i + 1] = setmetatable({ n = n % 101 }, KINDS[n % 12 + 1])
  end
  return operations
end

local function run(operations)
  local total = 0
  for round = 0, #operations / 1000 - 1 do
    for i = 1, #operations do total = total + operations[i]:apply(round % 100) end
  end
  return total
end

return { setup = setup, run = run }
