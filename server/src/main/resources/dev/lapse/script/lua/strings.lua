-- Wraps the string functions that could take unbounded time or memory inside C, where no hook can stop them.
local host, strings, tables, checked = ...

local type, select, tonumber, rawget, error = type, select, tonumber, rawget, error
local find, match, gmatch, gsub, sub, rep, format, concat =
  string.find, string.match, string.gmatch, string.gsub, string.sub, string.rep, string.format, table.concat
local poll, reserve, search = host.poll, host.reserve, host.search

---- Memory

local UNCHECKED_BYTES = 65536
local LONGEST_NUMBER = 24

function strings.rep(text, count)
  local size = #checked(text, 'string', 1, 'rep') * (tonumber(count) or 1)
  if size <= 0 then return '' end
  if not (size < UNCHECKED_BYTES) then reserve(size) end
  return rep(text, count)
end

function strings.format(...)
  local size, values = 0, { ... }
  for i = 1, select('#', ...) do
    local value = values[i]
    if type(value) == 'string' then size = size + #value end
  end
  if size > UNCHECKED_BYTES then reserve(size) end
  return format(...)
end

local function join(list, separator, first, last)
  checked(list, 'table', 1, 'concat')
  local size, gap = 0, type(separator) == 'string' and #separator or separator and LONGEST_NUMBER or 0
  local from, to = tonumber(first) or 1, tonumber(last) or #list
  -- C would truncate and wrap other bounds, and join a range that was never measured.
  if from % 1 ~= 0 or to % 1 ~= 0 or from <= -2 ^ 31 or to <= -2 ^ 31 or from >= 2 ^ 31 or to >= 2 ^ 31 then
    from, to = host.bit.tobit(math.modf(from)), host.bit.tobit(math.modf(to))
    first, last = from, to
  end
  for i = from, to do
    local piece = rawget(list, i)
    if piece == nil then break end
    size = size + gap + (type(piece) == 'string' and #piece or LONGEST_NUMBER)
  end
  if size > UNCHECKED_BYTES then reserve(size) end
  return concat(list, separator, first, last)
end
tables.concat = join

---- Patterns
--
-- C's matcher backtracks and recurses without limit. It gets only the matches whose worst case is short. The rest go
-- to the matcher in Java, which gives the same answers and can be stopped.

local STEPS_BETWEEN_POLLS = 1e8
local REMEMBERED_PATTERNS, LONGEST_PATTERN = 64, 200
local factors, powers, remembered, steps = {}, {}, 0, 0

local function affordable(cost)
  if cost > STEPS_BETWEEN_POLLS then return false end
  steps = steps + cost
  if steps > STEPS_BETWEEN_POLLS then
    steps = 0
    poll()
  end
  return true
end

local function occurrences(text, pattern) return (select(2, gsub(text, pattern, ''))) end

-- Each '?' can double the work. Each repetition, balance or back-reference can multiply it by the text's length.
local function suitsC(text, pattern)
  if not factors[pattern] then
    if #pattern > LONGEST_PATTERN then return false end
    if remembered == REMEMBERED_PATTERNS then factors, powers, remembered = {}, {}, 0 end
    remembered = remembered + 1
    powers[pattern] = 1 + occurrences(pattern, '[*+-]') + occurrences(pattern, '%%[b%d]')
    factors[pattern] = (#pattern + 1) * 2 ^ occurrences(pattern, '%?')
  end
  return affordable(factors[pattern] * (#text + 1) ^ powers[pattern])
end

-- string.find takes such a pattern as plain text, whatever else is in it.
local function isLiteral(pattern) return not find(match(pattern, '^%Z*'), '[%^$*+?.([%%-]') end

local function operands(text, pattern, name)
  return checked(text, 'string', 1, name), checked(pattern, 'string', 2, name)
end

local function captures(text, first, last, ...)
  if not first then return nil end
  if ... then return ... end
  return sub(text, first, last)
end

function strings.find(text, pattern, start, plain)
  if type(text) ~= 'string' or type(pattern) ~= 'string' then text, pattern = operands(text, pattern, 'find') end
  if plain and affordable(#text * #pattern) or not plain and suitsC(text, pattern) then
    return find(text, pattern, start, plain)
  end
  return search(text, pattern, start, plain or isLiteral(pattern))
end

function strings.match(text, pattern, start)
  if type(text) ~= 'string' or type(pattern) ~= 'string' then text, pattern = operands(text, pattern, 'match') end
  if suitsC(text, pattern) then return match(text, pattern, start) end
  return captures(text, search(text, pattern, start))
end

function strings.gmatch(text, pattern)
  text, pattern = operands(text, pattern, 'gmatch')
  if suitsC(text, pattern) then return gmatch(text, pattern) end
  if sub(pattern, 1, 1) == '^' then pattern = '%' .. pattern end
  local position = 1
  local function advance(first, last, ...)
    if not first then return end
    position = last < first and first + 1 or last + 1
    return captures(text, first, last, ...)
  end
  return function()
    if position <= #text + 1 then return advance(search(text, pattern, position)) end
  end
end
strings.gfind = strings.gmatch

local function expand(template, whole, ...)
  local values, pieces, position = { ... }, {}, 1
  for at, letter in gmatch(template, '()%%(.?)') do
    local index = tonumber(letter)
    local value = index == 0 and whole or index and values[index] or not index and (letter == '' and '\0' or letter)
    pieces[#pieces + 1] = sub(template, position, at - 1)
    pieces[#pieces + 1] = value or error('invalid capture index')
    position = at + 2
  end
  pieces[#pieces + 1] = sub(template, position)
  return join(pieces)
end

local function substitute(text, replacement, first, last, ...)
  if not first then return end
  local kind, value = type(replacement), replacement
  if kind == 'function' then
    value = replacement(captures(text, first, last, ...))
  elseif kind == 'table' then
    value = replacement[captures(text, first, last, ...)]
  elseif find(replacement, '%', 1, true) then
    value = expand(replacement, sub(text, first, last), captures(text, first, last, ...))
  end
  if value and type(value) ~= 'string' and type(value) ~= 'number' then
    error('invalid replacement value (a ' .. type(value) .. ')')
  end
  return first, last, value or sub(text, first, last)
end

-- A function or table never goes to C: each nested gsub there holds a large buffer on the thread's own stack.
function strings.gsub(text, pattern, replacement, most)
  text, pattern = operands(text, pattern, 'gsub')
  local kind, inC = type(replacement), suitsC(text, pattern)
  if kind ~= 'function' and kind ~= 'table' then
    replacement = checked(replacement, 'string', 3, 'gsub')
    if inC and #text * #replacement < 16 * UNCHECKED_BYTES then return gsub(text, pattern, replacement, most) end
  end
  local locate, anchored = inC and not isLiteral(pattern) and find or search, sub(pattern, 1, 1) == '^'
  local pieces, count, copied, position = {}, 0, 0, 1
  most = tonumber(most) or #text + 1
  while count + 1 <= most and position <= #text + 1 do
    local first, last, value = substitute(text, replacement, locate(text, pattern, position))
    if not first then break end
    count = count + 1
    pieces[2 * count - 1], pieces[2 * count] = sub(text, copied + 1, first - 1), value
    copied, position = last, last < first and first + 1 or last + 1
    if anchored then break end
  end
  pieces[2 * count + 1] = sub(text, copied + 1)
  return join(pieces), count
end
