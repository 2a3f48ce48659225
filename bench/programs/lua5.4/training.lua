-- Other scripts than the measured ones: a text generator, a cache, a puzzle, matrices and a scheduler.
local text, rounds = assert(io.open(arg[1], "rb")):read("a"), tonumber(arg[2])

local function markov()
  local followers, previous, output = {}, "", {}
  for word in text:gsub("`.-`", ""):lower():gmatch("%w+") do
    followers[previous] = followers[previous] or {}
    table.insert(followers[previous], word)
    previous = word
  end
  for i = 1, 20000 do
    local choices = followers[previous] or followers[""]
    previous = choices[i * 7 % #choices + 1]
    output[i] = string.format("%s:%d", previous:sub(1, 4), #choices)
  end
  table.sort(output, function(a, b) return #a < #b or #a == #b and a < b end)
  return #table.concat(output, " ")
end

local Cache = {}
Cache.__index = Cache

function Cache:get(key, compute)
  local entry = self.entries[key]
  if not entry then
    entry = { key = key, value = compute(key) }
    self.entries[key], self.last.next, self.last, self.size = entry, entry, entry, self.size + 1
    if self.size > 500 then
      self.first = self.first.next
      self.entries[self.first.key], self.size = nil, self.size - 1
    end
  end
  return entry.value
end

local function cached()
  local start, sum = {}, 0
  local cache = setmetatable({ entries = {}, first = start, last = start, size = 0 }, Cache)
  for i = 1, 60000 do sum = sum + cache:get("key" .. i * i % 1301, function(key) return tonumber(key:match("%d+")) end) end
  for _, entry in pairs(cache.entries) do sum = sum + entry.value end
  return sum
end

local function queens(row, columns)
  if row > 8 then return 1 end
  local found = 0
  for column = 1, 8 do
    local free = true
    for other = 1, row - 1 do
      if columns[other] == column or math.abs(columns[other] - column) == row - other then free = false break end
    end
    if free then
      columns[row] = column
      found = found + queens(row + 1, columns)
    end
  end
  return found
end

local function matrices()
  local matrix, trace = {}, 0
  for i = 1, 80 do
    matrix[i] = {}
    for j = 1, 80 do matrix[i][j] = (i - j) / 4 end
  end
  for _, row in ipairs(matrix) do
    for j = 1, 80 do
      for k = 1, 80 do trace = trace + row[k] * matrix[k][j] end
    end
  end
  return math.floor(trace)
end

local function scheduler()
  local tasks, done = {}, 0
  for id = 1, 200 do
    tasks[id] = coroutine.create(load("local n = 0 for i = 1, " .. id .. " do n = n + coroutine.yield(i) end return n"))
  end
  while #tasks > 0 do
    local task = table.remove(tasks)
    done = done + select(2, coroutine.resume(task, 2))
    if coroutine.status(task) ~= "dead" then tasks[#tasks + 1] = task end
  end
  return done
end

for _ = 1, rounds do print(markov(), cached(), queens(1, {}), matrices(), scheduler()) end
