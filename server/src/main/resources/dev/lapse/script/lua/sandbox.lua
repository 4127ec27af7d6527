-- Builds the world that scripts see, and returns the entry points that Java calls.
--
-- Scripts never hold the real globals or a real library table, only empty stand-ins that read through to them and
-- refuse writes. Every function that could write past a metatable, or do unbounded work inside C, is wrapped.
local host, guardStrings = ...

local type, error, next, pairs, pcall, rawget, rawset, select, setmetatable, unpack =
  type, error, next, pairs, pcall, rawget, rawset, select, setmetatable, unpack
local byte, match, insert = string.byte, string.match, table.insert
local sethook, getinfo, poll = debug.sethook, debug.getinfo, host.poll

---- Watching a script

local POLL_INSTRUCTIONS = 10000

-- A few instructions can double a string to any size, so counting them is not enough. The collector is set to run a
-- whole cycle whenever the heap has doubled, and each cycle finalizes a sentinel that asks for a poll at once.
local sentinelKind, liveSentinel = newproxy(true), setmetatable({}, { __mode = 'v' })

-- A sentinel is lost when it is finalized with no stack left to call its finalizer, which raises an error.
local function keepSentinel()
  if not liveSentinel[1] then liveSentinel[1] = newproxy(sentinelKind) end
end

local function hook()
  -- If the poll ends the script, every later instruction fails as well, so no pcall can carry on.
  sethook(hook, '', 1)
  poll()
  sethook(hook, '', POLL_INSTRUCTIONS)
end

getmetatable(sentinelKind).__gc = function()
  sethook(hook, '', 1)
  keepSentinel()
end

collectgarbage('setstepmul', 0)
sethook(hook, '', POLL_INSTRUCTIONS)

---- Read-only tables

local READ_ONLY = 'Attempt to modify a readonly table'
local contentsOf = {}

local function refuseWrite() error(READ_ONLY, 2) end

local function frozen(contents, visibleMetatable)
  local view = setmetatable({}, { __index = contents, __newindex = refuseWrite, __metatable = visibleMetatable or false })
  contentsOf[view] = contents
  return view
end

local function strict(contents)
  return setmetatable(contents, {
    __index = function(_, name)
      error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'", 2)
    end,
  })
end

local function unlessFrozen(write)
  return function(...)
    if contentsOf[(...)] then error(READ_ONLY, 2) end
    return write(...)
  end
end

local globals = strict {}
local environment = frozen(globals, frozen {})

local function nextEntry(t, key) return next(contentsOf[t] or t, key) end

---- Errors

-- C blames its caller, which for a wrapped function is a line of this file.
local function withoutOwnPosition(problem)
  return type(problem) == 'string' and match(problem, '^lapse:%d+: (.*)') or problem
end

local function innermostScriptFrame()
  for level = 2, 20 do
    local frame = getinfo(level, 'Sl')
    if not frame then return nil end
    if frame.currentline > 0 and frame.source ~= '=lapse' then return frame end
  end
end

local function describe(problem)
  local frame = innermostScriptFrame()
  local failure = { where = frame and frame.source .. ':' .. frame.currentline }
  if type(problem) == 'table' then
    local text = rawget(problem, 'err')
    failure.err = (type(text) == 'string' or type(text) == 'number') and text .. '' or 'ERR unknown error'
    failure.ignore_error_stats_update = rawget(problem, 'ignore_error_stats_update')
  else
    local text = withoutOwnPosition(problem)
    local position = text ~= problem and frame and frame.short_src .. ':' .. frame.currentline .. ': ' or ''
    failure.err = 'ERR ' .. position .. tostring(text)
  end
  return failure
end

local function caught(ok, ...)
  if ok then return true, ... end
  keepSentinel()
  return false, withoutOwnPosition((...))
end

local function errorAsText(ok, ...)
  if ok then return true, ... end
  local _, problem = caught(false, ...)
  local text = type(problem) == 'table' and rawget(problem, 'err')
  return false, type(text) == 'string' and text or problem
end

local function handled(handler, ok, ...)
  if ok then return true, ... end
  return false, (select(2, caught(pcall(handler, ...))))
end

---- Compiling

local function compile(source, name)
  if #source > host.MAX_SOURCE_BYTES then return nil, 'the source is longer than ' .. host.MAX_SOURCE_BYTES .. ' bytes' end
  if byte(source) == 27 then return nil, 'precompiled chunks are not accepted' end
  -- The parser does not protect its copy of the name from the collector. Cut as C cuts it, the copy is this string.
  name = match(name, '^%Z*')
  local chunk, problem = loadstring(source, name)
  local hardened = chunk and host.harden(source)
  if hardened then chunk, problem = loadstring(hardened, name) end
  keepSentinel()
  if not chunk then return nil, problem end
  return setfenv(chunk, environment)
end

local function checked(value, kind, position, name)
  if kind == 'string' and type(value) == 'number' then return value .. '' end
  if type(value) ~= kind then
    error('bad argument #' .. position .. " to '" .. name .. "' (" .. kind .. ' expected, got ' .. type(value) .. ')')
  end
  return value
end

---- The libraries

local function copyOf(original)
  local copy = {}
  for name, value in pairs(original) do copy[name] = value end
  return copy
end

local strings, tables = copyOf(string), copyOf(table)
guardStrings(host, strings, tables, checked)

function tables.insert(t, ...)
  if contentsOf[t] then error(READ_ONLY, 2) end
  if select('#', ...) == 2 then
    local position = tonumber((...))
    -- C would shift every index from the position up, one at a time.
    if position and not (position > -1e6 and position < 2 ^ 31) then
      error("bad argument #2 to 'insert' (position out of bounds)")
    end
  end
  return insert(t, ...)
end

local function watched(body, name)
  checked(body, 'function', 1, name)
  return function(...)
    sethook(hook, '', POLL_INSTRUCTIONS)
    return body(...)
  end
end

local coroutines = copyOf(coroutine)
function coroutines.create(body) return coroutine.create(watched(body, 'create')) end
function coroutines.wrap(body) return coroutine.wrap(watched(body, 'wrap')) end
function coroutines.resume(...) return caught(coroutine.resume(...)) end

math.random, math.randomseed = host.random, host.randomseed

for name in ('assert error gcinfo getmetatable ipairs rawequal select tonumber tostring type _VERSION'):gmatch('%S+') do
  globals[name] = _G[name]
end
for name, library in pairs {
  string = strings, table = tables, coroutine = coroutines, math = math, os = { clock = os.clock },
  cjson = host.cjson, cmsgpack = host.cmsgpack, struct = host.struct, bit = host.bit, redis = host.redis,
} do
  globals[name] = frozen(library)
end
globals._G, globals.server, globals.next = environment, globals.redis, nextEntry
globals.rawset, globals.setmetatable = unlessFrozen(rawset), unlessFrozen(setmetatable)

function globals.rawget(t, key) return rawget(contentsOf[t] or t, key) end

function globals.pairs(t)
  if contentsOf[t] then return nextEntry, t, nil end
  return pairs(t)
end

function globals.pcall(...) return errorAsText(pcall(...)) end

-- The handler runs after the stack has unwound: where the error was raised, hooks may be off.
function globals.xpcall(body, handler) return handled(handler, caught(pcall(body))) end

function globals.unpack(t, first, last)
  if not (first or last) then return unpack(t) end
  local from, to = tonumber(first) or 1, tonumber(last) or type(t) == 'table' and #t or 0
  if from > to then return end
  -- C counts the results in an int, and overflows it.
  if not (to - from < 8000 and from > -2 ^ 31 and to < 2 ^ 31 - 1) then error('too many results to unpack') end
  return unpack(t, first, last)
end

function globals.loadstring(source, name)
  source = checked(source, 'string', 1, 'loadstring')
  return compile(source, checked(name or source, 'string', 2, 'loadstring'))
end

-- The pieces are read first, so that no script runs in the middle of the parser.
function globals.load(reader, name)
  checked(reader, 'function', 1, 'load')
  local pieces = {}
  while true do
    local ok, piece = caught(pcall(reader))
    if not ok then return nil, piece end
    if piece == nil or piece == '' then break end
    if type(piece) ~= 'string' and type(piece) ~= 'number' then return nil, 'reader function must return a string' end
    pieces[#pieces + 1] = piece
  end
  return compile(tables.concat(pieces), checked(name or '=(load)', 'string', 2, 'load'))
end

-- The memory limit depends on the collector's pace, so scripts may ask for a change but do not get it.
local IGNORED_COLLECTOR_OPTIONS = { stop = 0, restart = 0, setpause = 200, setstepmul = 200 }

function globals.collectgarbage(option)
  return IGNORED_COLLECTOR_OPTIONS[option] or collectgarbage(option)
end

-- What hardened source calls. They are methods of strings because no local variable can hide those.
local methods = copyOf(strings)
local joint = newproxy(true)
getmetatable(joint).__concat = function(_, right)
  if type(right) == 'string' and #right > 65536 then host.reserve(#right) end
  return right
end
getmetatable(joint).__metatable = false
function methods.__joint() return joint end
function methods.__padded(count, ...)
  if select('#', ...) >= count then return ... end
  return unpack({ ... }, 1, count)
end
debug.setmetatable('', { __index = methods, __metatable = frozen { __index = globals.string } })

---- Entry points

local loadingGlobals = strict { redis = frozen(strict(host.loading_redis)), server = frozen(strict(host.loading_server)) }
local lookup = debug.getmetatable(environment)

return {
  compile = compile,
  describe = describe,
  eval = function(script, keys, arguments)
    keepSentinel()
    globals.KEYS, globals.ARGV = keys, arguments
    return script()
  end,
  call = function(callback, keys, arguments)
    keepSentinel()
    return callback(keys, arguments)
  end,
  loading = function(on) lookup.__index = on and loadingGlobals or globals end,
  forget = function() globals.KEYS, globals.ARGV = nil, nil end,
}
