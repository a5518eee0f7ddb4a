local CONSTANT, VARIABLE, SUM, PRODUCT = 0, 1, 2, 3
local X = { VARIABLE }

local function is(expr, value) return expr[1] == CONSTANT and expr[2] == value end

local function add(a, b)
  if is(a, 0) then return b end
  if is(b, 0) then return a end
  return { SUM, a, b }
end

local function multiply(a, b)
  if is(a, 0) then return a end
  if is(a, 1) or is(b, 0) then return b end
  if is(b, 1) then return a end
  return { PRODUCT, a, b }
end

local function derive(expr)
  local kind = expr[1]
  if kind == CONSTANT then return { CONSTANT, 0 } end
  if kind == VARIABLE then return { CONSTANT, 1 } end
  local a, b = expr[2], expr[3]
  if kind == SUM then return add(derive(a), derive(b)) end
  return add(multiply(derive(a), b), multiply(a, derive(b)))
end

local function evaluate(expr, x)
  local kind = expr[1]
  if kind == CONSTANT then return expr[2] end
  if kind == VARIABLE then return x end
  if kind == SUM then return evaluate(expr[2], x) + evaluate(expr[3], x) end
  return evaluate(expr[2], x) * evaluate(expr[3], x)
end

local function polynomial(seed)
  local product = X
  for i = 0, 7 do product = { PRODUCT, product, { SUM, X, { CONSTANT, (seed + i) % 5 } } } end
  return product
end

local function setup(size) return size end

local function run(rounds)
  local total = 0
  for round = 0, rounds - 1 do total = total + evaluate(derive(derive(derive(polynomial(round)))), round % 3) end
  return total
end

return { setup = setup, run = run }
