local Square, Rectangle, Frame = {}, {}, {}
Square.__index, Rectangle.__index, Frame.__index = Square, Rectangle, Frame

function Square:area(margin) return (self.side + margin) * (self.side + margin) end
function Rectangle:area(margin) return (self.width + margin) * (self.height + margin) end
function Frame:area(margin) return (self.outer + margin) * self.outer - self.inner * self.inner end

local function make(n)
  if n % 3 == 0 then return setmetatable({ side = n % 10 }, Square) end
  if n % 3 == 1 then return setmetatable({ width = n % 10, height = n % 7 }, Rectangle) end
  return setmetatable({ outer = 7 + n % 10, inner = n % 7 }, Frame)
end

local function setup(size)
  local shapes = {}
  for i = 0, size * 1000 - 1 do shapes[i + 1] = make((i * i + 7 * i) % 1000003) end
  return shapes
end

local function run(shapes)
  local total = 0
  for round = 0, #shapes / 1000 - 1 do
    for i = 1, #shapes do total = total + shapes[i]:area(round % 4) end
  end
  return total
end

return { setup = setup, run = run }
