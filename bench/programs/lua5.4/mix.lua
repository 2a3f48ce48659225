-- What scripts do: parse, match text, sort, search, simulate, make garbage, yield and compile.
local function slurp(path, size)
  local file <close> = assert(io.open(path, "rb"))
  return file:read(size or "a")
end
local json_text, log_text, rounds = slurp(arg[1]), slurp(arg[2], 400000), tonumber(arg[3])

local seed = 1
local function random(limit)
  seed = (seed * 1103515245 + 12345) & 0x7fffffff
  return (seed >> 8) % limit + 1
end

local function decode(text, at)
  at = text:find("%S", at)
  local first = text:sub(at, at)
  if first == "{" or first == "[" then
    local result = {}
    repeat
      local value
      value, at = decode(text, at + 1)
      if first == "{" then
        result[value], at = decode(text, at + 1)
      else
        result[#result + 1] = value
      end
      at = text:find("%S", at)
    until text:byte(at) ~= 44
    return result, at + 1
  elseif first == '"' then
    local last = at
    repeat last = text:find('"', last + 1, true) until text:byte(last - 1) ~= 92
    return text:sub(at + 1, last - 1), last + 1
  end
  local word = text:match("^[%w.-]+", at)
  return tonumber(word) or word == "true", at + #word
end

local function orders()
  local all, lines = decode(json_text, 1), {}
  for _, order in ipairs(all) do
    order.total = 0
    for _, item in ipairs(order.items) do order.total = order.total + item.count * item.price end
  end
  table.sort(all, function(a, b) return a.total > b.total or a.total == b.total and a.id < b.id end)
  for rank, order in ipairs(all) do
    lines[rank] = ("%4d %s %s"):format(rank, order.customer.name:upper(), table.concat(order.tags, ","))
  end
  return #table.concat(lines, "\n") + all[1].id
end

local function log_statistics()
  local counts, words, bytes = {}, {}, 0
  for line in log_text:gmatch("[^\n]+") do
    local path, status, size = line:match('"%u+ (%S+) HTTP/1.1" (%d+) (%d+)')
    if status == "200" then bytes = bytes + tonumber(size) + #path:gsub("%d+", "N") end
    for word in (path or line):gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
  end
  for word in pairs(counts) do table.insert(words, word) end
  table.sort(words)
  return bytes + #words + counts[words[1]]
end

local Heap = {}
Heap.__index = Heap

function Heap:push(item)
  local at = #self + 1
  while at > 1 and self[at // 2].cost > item.cost do self[at], at = self[at // 2], at // 2 end
  self[at] = item
end

function Heap:pop()
  local top, item, at = self[1], table.remove(self), 1
  while at * 2 <= #self do
    local child = at * 2
    if child < #self and self[child + 1].cost < self[child].cost then child = child + 1 end
    if self[child].cost >= item.cost then break end
    self[at], at = self[child], child
  end
  if #self > 0 then self[at] = item end
  return top
end

local function shortest_path()
  local side, terrain, best, heap = 130, {}, {0}, setmetatable({}, Heap)
  for cell = 1, side * side do terrain[cell] = random(9) end
  heap:push { cell = 1, cost = 0 }
  while #heap > 0 do
    local here = heap:pop()
    for _, step in ipairs { 1, -1, side, -side } do
      local cell = here.cell + step
      if terrain[cell] and here.cost + terrain[cell] < (best[cell] or math.huge) then
        best[cell] = here.cost + terrain[cell]
        heap:push { cell = cell, cost = best[cell] }
      end
    end
  end
  return best[side * side // 2]
end

local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector.__mul(a, factor) return vector(a.x * factor, a.y * factor) end
function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local function particles()
  local bodies, bounces = {}, 0
  for i = 1, 100 do bodies[i] = { at = vector(random(50), random(50)), speed = vector(random(9) - 5, random(9) - 5) } end
  for _ = 1, 300 do
    for _, body in ipairs(bodies) do
      body.at = body.at + body.speed * 0.25
      if body.at:length() > 80 then body.speed, bounces = body.speed * -1, bounces + 1 end
    end
  end
  return bounces
end

local function edit_distance()
  local a, b, previous = log_text:sub(1, 450), log_text:sub(1001, 1450), {}
  for j = 0, #b do previous[j] = j end
  for i = 1, #a do
    local row, letter = { [0] = i }, a:byte(i)
    for j = 1, #b do
      row[j] = math.min(row[j - 1] + 1, previous[j] + 1, previous[j - 1] + (letter == b:byte(j) and 0 or 1))
    end
    previous = row
  end
  return previous[#b]
end

local function insert(node, key)
  if not node then return { key = key } end
  if key < node.key then node.left = insert(node.left, key) else node.right = insert(node.right, key) end
  return node
end

local function visit(node)
  if not node then return end
  visit(node.left)
  coroutine.yield(node.key)
  return visit(node.right)
end

local function tree_walk()
  local root, sum = nil, 0
  for _ = 1, 15000 do root = insert(root, random(100000)) end
  for key in coroutine.wrap(function() visit(root) end) do sum = (sum * 31 + key) % 1000003 end
  return sum
end

local function compile_rules()
  local sum = 0
  for rule = 1, 2500 do
    local source = "local a, b = ... ; local t = {limit = " .. random(500) .. "}\n"
      .. "for i = 1, 4 do if a > t.limit then b = b + i else b = b * 2 end end\n"
      .. "if b % 16 == 0 then error('refused') end return b"
    local ok, value = pcall(load(source), random(500), rule)
    sum = sum + (ok and value or 1)
  end
  return sum
end

local checksum = 0
for _ = 1, rounds do
  for _, job in ipairs { orders, log_statistics, shortest_path, particles, edit_distance, tree_walk, compile_rules } do
    checksum = checksum * 1000003 + job()
  end
end
print(("%016x"):format(checksum))
