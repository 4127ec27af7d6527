-- One script a line, on the language and Lua's own libraries. Each must get the reply that Redis gives.
-- Operators
return {tostring(2^3^2), tostring(-2^2), tostring(2^-1), 10^-5 == 1e-5, 1 + 2 * 3 - 4 / 2, tostring(5.5 % -2), 1 .. 2 .. 3, tostring(not 1 == 2)}
return {'10' + 5, '0x10' * 1, ' 1e1 ' - 0, -'2', 10 .. '', tostring(1e15), tostring(1e14), tostring(-1e-5), tostring(2^63)}
return {1 and 2, nil or 3, tostring(false and 1), tostring(nil and 1), false or nil or 'x', 1 or error('no'), (1 > 2) and 'a' or 'b'}
return {'a' < 'b', 'a' <= 'a', 'b' > 'ab', '' < 'a', 'a\0b' < 'a\0c', 1 == '1', 0/0 == 0/0, 0/0 ~= 0/0, {} == {}}
local a, b = 1, 2 a, b = b, a local t, i = {}, 1 t[i], i = 'x', 2 i, t[i] = 3, 'y' return {a, b, t, i}
local a, b, c = (function() return 1, 2 end)() local d, e = 1, 2, error('evaluated') return {a, b, c}
local a = 1 a = a and a + 1 a = {a, a} a = #a .. a[1] return a
-- Functions
local function f(...) return select('#', ...), ... end return {f(nil, nil), f(1, 2), (f(1)), f(7, 8)}
local function f(a, b, ...) return {a, b, select('#', ...), {...}} end return {f(1, 2), f(1, 2, 3, 4), f(unpack({1, 2, 3}))}
local function f(a, ...) return {arg.n, arg[1], arg[2]} end local function g(...) return arg, ... end return {f(1, 2, 3), tostring(g(1))}
return {select(-1, 1, 2, 3), select(2, 1, 2, 3), {select(9, 1)}, {pcall(select, 0)}, {unpack({1, 2, 3}, 2)}, {unpack({}, 1, 0)}}
local t = {} for i = 1, 3 do t[i] = function() i = i + 10 return i end end return {t[1](), t[1](), t[2](), t[3]()}
local t, n = {}, 0 while true do n = n + 1 local x = n t[n] = function() return x end if n == 3 then break end end local y = 9 return {t[1](), t[3]()}
local t, n = {}, 0 repeat n = n + 1 local x = n t[n] = function() return x end until x == 3 return {t[1](), t[2](), t[3]()}
local function counter() local n = 0 return function() return function() n = n + 1 return n end end, function() return n end end local a, b = counter() a()() a()() return b()
local keep pcall(function() local x = 5 keep = function() x = x + 1 return x end error() end) return {keep(), keep()}
local function down(n) if n == 0 then return 'done' end return down(n - 1) end return down(100000)
local function sum(n) if n == 0 then return 0 end return n + sum(n - 1) end return sum(15000)
local o = {n = 1, inner = {}} function o:add(k) self.n = self.n + k return self end function o.inner.f(x) return x end return {o:add(2):add(3).n, o.inner.f 'a', o.inner.f {1}}
-- Loops
local t = {} for i = 3, 1, -1 do t[#t + 1] = i end for i = 1, 0 do t[#t + 1] = 0 end for i = '1', '2', 0.5 do t[#t + 1] = tostring(i) end return t
local t = {} for a, b, c in function(s, n) if n < s then return n + 1, n * 2 end end, 3, 0 do t[#t + 1] = {a, b, c} end return t
local t = {} for i, v in ipairs({1, 2, nil, 4}) do for j = 1, 9 do if j > v then break end t[#t + 1] = j end end return t
local t = {a = 1, b = 2, c = 3, 4, 5} for k in pairs(t) do t[k] = nil end return {tostring(next(t)), pcall(next, t, 'missing')}
for i = 'x', 2 do end
for i = 1, {} do end
for i = 1, 2, nil do end
for x in 5 do end
for k in pairs(nil) do end
-- Tables
return {#{1, 2, nil, 4}, #{1, nil, 3, nil}, #{nil, nil, 3}, #{n = 1}, #{[1] = 1, [2] = 2}, #{1, [2] = 2, [3] = 3}, #{unpack({1, nil, 3}, 1, 3)}}
return {{[1] = 'a', 'b'}, {'b', [1] = 'a'}, {1, 2; 3,}, {(unpack({1, 2}))}, {unpack({1, 2}), 3}}
local t = loadstring('return {' .. ('1,'):rep(120) .. 'x = 1, nil, 3}')() return {#t, t[120], t[122]}
return cjson.encode({id = 1, name = 'n', data = {}, opts = {attempts = 3, delay = 0}, timestamp = 5, progress = false})
local t = {} t[1.5], t[true], t[-0], t[2^53] = 1, 2, 3, 4 return {t[1.5], t[true], t[0], t[2^53], tostring(t[0/0])}
local t = {} t[nil] = 1
local t = {} t[0/0] = 1
local t = {1, 2, 3} table.insert(t, 4) table.insert(t, 1, 0) table.insert(t, 9, 9) return {table.remove(t, 2), table.remove(t), t, table.maxn(t), {table.remove({})}}
return {table.concat({1, 2.5, 'x'}, ', '), table.concat({}, 'x'), table.concat({1, 2, 3}, '-', 2, 3), {pcall(table.concat, {1, {}})}}
local t = {} table.foreach({a = 1, b = 2}, function(k, v) t[#t + 1] = k end) return {t, table.foreachi({5, 6}, function(i, v) if i == 2 then return v end end)}
table.insert({}, 1, 2, 3)
table.sort({3, 'a', 1})
local t = {} for i = 1, 20 do t[i] = 1 end table.sort(t, function() return true end)
-- Metatables
local m = {} for _, e in ipairs({'add', 'sub', 'mul', 'div', 'mod', 'pow', 'unm', 'concat'}) do m['__' .. e] = function(a, b) return e .. type(a) .. type(b) end end local o = setmetatable({}, m) return {o + 1, 1 - o, o * o, '2' / o, o % 1, o ^ 2, -o, 1 .. 2 .. o, o .. 1 .. 2}
local m = {__eq = function() return 1 end, __lt = function(a, b) return a.n < b.n end} local a, b = setmetatable({n = 1}, m), setmetatable({n = 2}, m) return {a == b, a ~= b, a == {}, a < b, a >= b, a <= b, rawequal(a, b)}
local log = {} local o = setmetatable({}, {__index = function(_, k) return k .. '!' end, __newindex = function(t, k, v) rawset(t, k, v * 2) end, __call = function(self, a) return a, 1 end, __tostring = function() return 'it' end}) o.x = 1 o.x = o.x + 1 return {o.y, o.x, tostring(o), o(5)}
local store = {} local a = setmetatable({}, {__index = setmetatable({}, {__index = {x = 1}}), __newindex = store}) a.y = 2 return {a.x, store.y, tostring(a.y), #setmetatable({}, {__len = function() return 9 end})}
local t = {} setmetatable(t, {__index = t}) return t.x
local t = setmetatable({}, {__metatable = 'mine'}) return {getmetatable(t), pcall(setmetatable, t, {})}
local w = setmetatable({}, {__mode = 'v'}) local kept = {}; (function() w[1], w[2], w.s, w.t = kept, {}, 'text', {} end)() collectgarbage() return {w[1] == kept, w[2] == nil, w.s, w.t == nil}
local w = setmetatable({}, {__mode = 'k'}); (function() w[{}], w.s = 1, 2 end)() collectgarbage() local n = 0 for _ in pairs(w) do n = n + 1 end return n
-- Coroutines
local c = coroutine.create(function(a, b) local x, y = coroutine.yield(a + b) return coroutine.yield(x .. y) end) return {{coroutine.resume(c, 1, 2)}, coroutine.status(c), {coroutine.resume(c, 'x', 'y')}, {coroutine.resume(c, 7, 8)}, coroutine.status(c), {coroutine.resume(c)}}
local function walk(n) if n > 0 then walk(n - 1) coroutine.yield(n) end end local t = {} for n in coroutine.wrap(function() walk(4) end) do t[#t + 1] = n end return t
local a a = coroutine.create(function() return coroutine.status(a), coroutine.running() == a, select(2, coroutine.resume(a)), coroutine.wrap(function() return coroutine.status(a) end)() end) return {tostring(coroutine.running()), coroutine.resume(a)}
return {coroutine.resume(coroutine.create(function() return pcall(coroutine.yield) end))}
return {coroutine.resume(coroutine.create(function() local x return x.y end))}
coroutine.wrap(function() error('inner') end)()
local f = coroutine.wrap(function() end) f() f()
coroutine.yield()
coroutine.create(type)
-- Errors
local a = {} return a.b.c
local a = {} a.b.c = 1
local a = {} a.b()
local a = {} a:b()
local a = {} return a[1].x
local a (function() return a.x end)()
local a = 'x' return a + 1
local a = {} return 1 + a.n
local a return 'x' .. a .. 'y'
local a = {} return 'x' .. 'y' .. a
local a = 5 return #a
local a return -a
return KEYS[1]:upper()
return ARGV.x.y
return KEYS + 1
return 1 < 'x'
return {} > {}
return nil .. 'x'
return (1)()
local function f() error('up', 2) end local function g() f() end return {select(2, pcall(g)), select(2, pcall(error, 'x', 0)), select(2, pcall(function() return f() end))}
return {{pcall(assert, false)}, {pcall(assert, nil, 'why')}, {pcall(assert)}, {assert(1, 2)}, select('#', pcall(error))}
assert(false, 'why')
return {xpcall(function() error('x') end, function(e) return e .. '!' end)}
return {xpcall(function() error({code = 7}) end, function(e) return e.code end)}
return {xpcall(error, error)}
local rep = string.rep rep()
('x'):rep({})
local t = {rep = string.rep} t:rep(1)
return {pcall(string.rep)}
return tostring()
return setmetatable({}, 1)
error(true)
-- Syntax
return {0x1F, 1e2, 3., .5e1, '\65\066\0671', '\a\b\f\n\r\t\v\\\"\'\q', "a'b", [==[]]]==], #[[]] --[=[ ]] ]=] }
local function why(s) return select(2, loadstring(s)) end return {why('x ='), why('x = = 1'), why('for i do end'), why('if x then'), why('\n\nf(\n'), why('break'), why('return 1 2'), why('a.b'), why('(a) = 1'), why('f() = 1')}
local function why(s) return select(2, loadstring(s, '=s')) end return {why('x = 1e'), why('x = 1..2'), why('x = "a'), why('x = "a\nb"'), why('x = [[a'), why('--[[a'), why('x = [=a'), why('x = "\\300"'), why('x = \1'), why('x = @'), why('x ~ 1')}
local function why(s) return select(2, loadstring(s, '@s')) end return {why('f\n(1)'), why('function f() return ... end'), why('function f(1) end'), why('local 1'), why('a:b'), why('x = {1 2}'), why('return; x = 1'), why('x = ' .. ('('):rep(300))}
return {select(2, loadstring('local ' .. ('a,'):rep(200) .. 'a', '=s')), select(2, loadstring('f(' .. ('1,'):rep(300) .. '1)', '=s'))}
return {select(2, pcall(loadstring('\r\n\n\r--[[\n]] local s = "\\\n" error("here")'))), loadstring('return [[\r\na\r\nb]]')(), loadstring('return ...')(1, 2)}
local pieces, i = {'return ', 1, ' + 2'}, 0 return load(function() i = i + 1 return pieces[i] end)()
return loadstring('local n = 0 return n' .. (' + 1'):rep(100000))()
-- Strings and numbers
local s = 'hello' return {s:sub(2), s:sub(-3, -2), s:sub(0), s:sub(9), s:sub(-9, 9), s:sub(3, 2), {s:byte(-2, 9)}, {s:byte(9)}, s:len(), s:reverse(), s:upper(), ('A\200z'):lower(), s:rep(0), ('ab'):rep(3), string.char(104, 0)}
return string.char(256)
return {{('a.b'):find('.', 1, true)}, {('abc'):find('', 9)}, {('a+b'):find('+', 1, true)}, {('abc'):find('b', -1)}, ('k=v'):match('(%w+)=(%w+)')}
return {{('abc'):gsub('', '-')}, {('abc'):gsub('^.', '%0%0')}, {('abc'):gsub('()b', '%1')}, {('abc'):gsub('%w', 1, 2)}, {pcall(string.gsub, 'a', 'a', '%2')}, {pcall(string.gsub, 'a', 'a', {a = {}})}, {pcall(string.gsub, 'a', 'a')}}
return {('%q'):format('a\n\r\0"\\'), ('%5.2s|%-5s|%%|%c|%s'):format('abc', 'a', 65, 1.5), ('%s'):format('a\0b'), ('%i %u %o %#o %#x %X'):format(-3, 3, 8, 8, 255, 255), ('%5.1f %G %#g %#.0e'):format(1/0, 1e-10, 1, 1)}
local function why(...) return select(2, pcall(string.format, ...)) end return {why('%d'), why('%d', 'x'), why('%y', 1), why('%100d', 1), why('%------d', 1), why('%s', {})}
local t = {} for i, s in ipairs({'', ' ', '1 2', '0x', '1e', '.', '+1', '-.5', '007', '0x1p4', '1e999', '\t1\n', '1\0', 'infinity', 'e1', '1f', '1d'}) do t[i] = tostring(tonumber(s)) end return t
return {tonumber('ff', 16), tonumber('0xff', 16), tonumber(' z ', 36), tonumber(11, 2), tostring(tonumber('2', 2)), tostring(tonumber('', 2)), tostring(tonumber(('f'):rep(20), 16)), tostring(tonumber({})), {pcall(tonumber, '1', 99)}}
local t = {math.floor(-1.5), math.ceil(-1.5), math.fmod(-7, 3), math.max(1, 3, 2), math.min(2, 1), math.sqrt(2), math.log10(1000), math.exp(1), math.deg(1), math.ldexp(1, 4), math.huge, 1^(0/0), math.atan2(1, 2), math.modf(-2.5)} for i, n in ipairs(t) do t[i] = tostring(n) end return t
return {cjson.encode({math.frexp(10)}), cjson.encode({math.frexp(5e-324)}), cjson.encode({math.frexp(0)}), tostring(cjson.null), type(cjson.null)}
local t = {} local old = t local function f() t = {} return 1, 2 end t.a, t.b = f() return {old.a or 0, t.a or 0, t.b}
local t, i = {}, 1 local function f() i = 2 return 7, 8 end t[i], t.x = f() return {t[1] or 0, t[2] or 0}
local t, i = {}, 1 local old = t t[i], t[i + 1], i, t.x, t = 1, 2, 3, 4, {} return {old[1], old[2], i, old.x, #t}
local n = 0 return {xpcall(function() error('a') end, function(e) n = n + 1 if n < 3 then error('b', 0) end return e end)}
return {xpcall(function() error('a') end, function() error('b') end)}
return {pcall(error, {err = 1})}
return tostring(tonumber('+nan'))
local weak, t, k = setmetatable({}, {__mode = 'k'}), {}, {} weak[k] = 1 t[k] = 1 t[k] = nil k = nil collectgarbage() return type(next(weak))
local t, n = {}, 0 for i = 1, 9 do t[{}] = 1 t[('k'):rep(2000) .. i] = 1 end for k in pairs(t) do t[k] = nil collectgarbage() n = n + 1 end return n
local t = {} for i = 1, 600 do t[i] = {['k' .. i] = i, id = i} end return redis.sha1hex(cjson.encode(cjson.decode(cjson.encode(t))))
