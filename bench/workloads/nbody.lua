local sqrt = math.sqrt

local function advance(bodies)
  for i = 1, #bodies do
    local body = bodies[i]
    local vx, vy, vz = body.vx, body.vy, body.vz
    for j = 1, #bodies do
      local other = bodies[j]
      local dx, dy, dz = other.x - body.x, other.y - body.y, other.z - body.z
      local softened = dx * dx + dy * dy + dz * dz + 0.01
      local pull = 0.001 * other.mass / (softened * sqrt(softened))
      vx, vy, vz = vx + dx * pull, vy + dy * pull, vz + dz * pull
    end
    body.vx, body.vy, body.vz = vx, vy, vz
  end
  for i = 1, #bodies do
    local body = bodies[i]
    body.x, body.y, body.z = body.x + body.vx * 0.001, body.y + body.vy * 0.001, body.z + body.vz * 0.001
  end
end

local function setup(size) return size end

local function run(steps)
  local bodies = {}
  for i = 0, 5 do
    bodies[i + 1] = { x = i, y = 0.5 * (i % 3), z = 0.25 * (i % 2), vx = 0, vy = 0.25 * i, vz = 0.125 * (i % 3), mass = 1 + i }
  end
  for _ = 1, steps do advance(bodies) end
  local energy = 0
  for _, b in ipairs(bodies) do energy = energy + b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz) end
  return math.floor(energy * 1e6)
end

return { setup = setup, run = run }
