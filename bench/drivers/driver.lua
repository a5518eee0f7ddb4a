-- luajit driver.lua WORKLOAD SIZE [WARM_SECONDS TIMED_SECONDS]. bench/runtimes.py describes the output.
local ffi = require("ffi")
ffi.cdef([[
  typedef struct { long seconds, nanoseconds; } timespec;
  int clock_gettime(int clock, timespec *time);
]])

-- `os.clock` gives processor time, and the other drivers measure elapsed time.
local MONOTONIC, time = ffi.os == "OSX" and 6 or 1, ffi.new("timespec")
local function now()
  ffi.C.clock_gettime(MONOTONIC, time)
  return tonumber(time.seconds) + tonumber(time.nanoseconds) / 1e9
end

local workload = dofile(arg[1])
local input = workload.setup(tonumber(arg[2]))

local function repeat_for(phase, seconds, least)
  local count, spent = 0, 0
  while count < least or spent < seconds do
    local start = now()
    local result = workload.run(input)
    local taken = now() - start
    print(string.format("%s %.0f %.9f", phase, result, taken))
    count, spent = count + 1, spent + taken
  end
end

if arg[3] then
  repeat_for("warm", tonumber(arg[3]), 2)
  repeat_for("timed", tonumber(arg[4]), 3)
else
  print(string.format("%.0f", workload.run(input)))
end
