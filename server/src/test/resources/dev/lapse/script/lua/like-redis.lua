-- One script a line. Each must get the reply that Redis gives.
return tostring(1700000000000)
return tostring(2^53)
return ''..1700000000000*4096
return tostring(1700000000000.5)
return tostring(1/3)
return tostring(123456789.25)
return tostring(1e100)
return tostring(1/0)
return tostring(10/2)
return tostring(-7%3)
return string.format('%d',1700000000000)
return string.format('%d',2^53)
return string.format('%06d',42)
return string.format('%.2f',3.14159)
return string.format('%.0f',7367425523494912)
return string.format('%.17g',0.1)
return string.format('%5s|','a')
return string.format('%x',2^40)
return tostring(tonumber('7367425523494912')==7367425523494912)
return tostring(tonumber('1e3'))
return tostring(tonumber('inf'))
return tostring(tonumber('18446744073709551616'))
return tostring(math.floor(1700000000000.7))
return tostring(2147483647+1)
return tostring(2^0.5)
return tostring(select('#',unpack({1,2,3})))
return tostring(table.getn({1,2}))
return type(loadstring)
return tostring(#('a\0\255\128')..':'..('a\0\255'):byte(3))
return (string.gsub('a.b','%.','%%'))
return _VERSION
return {1, 2.9, -2.9, 'a', true, false, {3, {}}, nil, 4}
return {ok = 'fine\r\nreally'}
return {err = 'CODE \255 text'}
return {1, {err = 'ERR inner'}, {ok = 'x'}}
return {{double = 1.5}, {big_number = '12\r\n3'}, {map = {a = 1}}, {set = {b = 1}}, {verbatim_string = {format = 'txt', string = 'v'}}}
return {err = 1, ok = 2, 'plain'}
return {_G, cjson.null, type, coroutine.create(function() end)}
return {redis.error_reply('WORD'), redis.error_reply('-CODE two words'), redis.error_reply(''), redis.error_reply(1), redis.status_reply('s')}
return {redis.sha1hex(''), redis.sha1hex('\0\255'), redis.sha1hex(1), redis.replicate_commands()}
return {redis.REPL_NONE, redis.REPL_AOF, redis.REPL_SLAVE, redis.REPL_REPLICA, redis.REPL_ALL, redis.LOG_DEBUG, redis.LOG_WARNING}
return redis.sha1hex()
return redis.setresp(4)
return redis.set_repl(9)
return redis.setresp()
return redis.log(1)
return redis.call()
return redis.pcall('get', {})
return redis.call('get', nil)
return {pcall(redis.call)}
return missing
fresh = 1
redis.call = nil
error('plain')
error({err = 'CODE mine'})
error(7)
local t = nil; return t.field
return 1 +
return {pcall(error, {err = 'CODE as text'})}
return {xpcall(function() error('x') end, function(e) return e .. '!' end)}
return {xpcall(function() return 1, 2 end, error)}
local x = string.rep({})
local x = table.concat({1, {}})
local x = table.concat(1)
local x = string.format('%d', 'x')
local x = ('a'):find('[')
local x = string.gsub('a', 'a', {a = {}})
local x = unpack({}, 1, 1e6)
local t = {1, 2}; table.insert(t, 3); table.insert(t, 1, 0); return {table.concat(t, ',', 2), table.concat(t, 0, 1.5, 2.5), unpack(t, 2, 3)}
return {string.rep('ab', 2), string.rep('a', 0), string.rep('a', -1), string.rep(1, '2'), ('x'):rep(1.5)}
return {loadstring('return 1 + ...')(2), select(2, loadstring('return +')), select(2, loadstring('x', '=name'))}
local parts = {'return ', '4', nil}; local i = 0; return load(function() i = i + 1; return parts[i] end)()
local next = coroutine.wrap(function(a) local b = coroutine.yield(a + 1); return redis.sha1hex(b) end); return {next(1), next('b')}
return {coroutine.resume(coroutine.create(function() error('inside') end))}
local n = 0; for name in pairs(math) do n = n + 1 end; return {n, type(rawget(_G, 'redis')), type(getmetatable('').__index.rep)}
math.randomseed(42); return {math.random(100), math.random(5, 10), tostring(math.random())}
math.randomseed(-7); return math.random(1000000)
return math.random(0)
local a, b = 'a', 2; return a..b..a..b..a.. .5 ..a..(a..b..a..b..a..b)..1e+2 ..[==[..]]]==]..'..\'..'..a --[[ end ]] ..-b
local o = setmetatable({}, {__concat = function(l, r) return type(l) .. type(r) end}); return 'a'..'b'..'c'..o..'d'..'e'..'f'..o..'g'
local function f(a, b, c, d, ...) if a then do return {a, tostring(d), select('#', ...)} end end end; return {f(1), f(1, 2, 3, 4), f(1, 2, 3, 4, nil, nil)}
local o = {v = 5}; function o:m(a, b, c, ...) repeat local z = function() end until true; return self.v + a + arg.n end; return o:m(1)
return {bit.tobit(2^32 + 5), bit.tobit(2^31), bit.tobit(1.5), bit.bnot(0), bit.band(7, 6, 3), bit.bor(1, 2, '4'), bit.bxor(-1, 1), bit.bswap(0x12345678)}
return {bit.lshift(1, 33), bit.rshift(-1, 4), bit.arshift(-256, 4), bit.rol(0x80000001, 1), bit.ror(1, 1)}
return {bit.tohex(255), bit.tohex(-1, -4), bit.tohex(0x1234, 2), bit.tohex(1, 0), bit.tohex(1, 20)}
return bit.band(1, 'x')
return {struct.pack('dLc0', 1.5, 3, 'abc'), struct.pack('>hHiIlLbBf', -2, 65535, -3, 2^32 - 1, -4, 2^63, -1, 255, 0.1), struct.pack('!4bi2xi sc2', 1, 2, 3, 'z', 'abc'), struct.pack('i3>I12', -2, 5)}
return {struct.unpack('Lc0Lc0', struct.pack('Lc0Lc0', 2, 'a\0', 1, '\255'))}
return {struct.unpack('Bc0I', '\2ab\1\0\0\0')}
return {struct.unpack('>hHi3bs', '\255\254\255\254\255\255\253\128text\0')}
return {tostring(struct.unpack('L', ('\255'):rep(8))), tostring(struct.unpack('>d', '\63\248\0\0\0\0\0\0')), tostring(struct.unpack('f', 'abcd')), struct.unpack('!b i', 'xx..\1\0\0\0', 2)}
return {struct.size('!bdh'), struct.size('c10xi2')}
return struct.size('s')
return struct.pack('q', 1)
return struct.pack('i33', 1)
return struct.pack('!3', 1)
return struct.pack('c5', 'abc')
return struct.pack('c2147483648', 'abc')
return struct.unpack('i', 'abc')
return struct.unpack('bc0', '\9abc')
return struct.unpack('c0', 'abc')
return struct.unpack('s', 'abc')
return struct.unpack('b', 'abc', 0)
return struct.unpack('b', 'abc', -1)
return struct.unpack('b', 'abc', 2^40)
return cmsgpack.pack(0, 127, 128, 65536, 2^32, 2^53, -1, -33, -129, -2^31 - 1, 0.5, 0.1, 1/0, 1e300, true, false, nil, type, '', ('x'):rep(32), ('\255'):rep(300))
return cmsgpack.pack({}, {1, {2}}, {a = 1}, {[2] = 1}, {1, nil, 3}, {[1.5] = 1})
local t = {}; t[1] = t; return cmsgpack.pack(t)
return {cmsgpack.unpack(cmsgpack.pack(1, 'a\0\255', {1, {2, 'x'}}, 2^40, -2^40, true))}
return {cmsgpack.unpack('\129\161k\203\63\248\0\0\0\0\0\0').k .. '', cmsgpack.unpack('\202\63\0\0\0') .. '', cmsgpack.unpack('\207\127\255\255\255\255\255\255\255') .. ''}
return {{cmsgpack.unpack_one('\1\2\3', 1)}, {cmsgpack.unpack_limit('\1\2\3', 5)}, {cmsgpack.unpack_one('')}, {cmsgpack.unpack('')}}
return cmsgpack.pack()
return cmsgpack.unpack('\146\1')
return cmsgpack.unpack('\219\255\255\255\255x')
return cmsgpack.unpack('\219\127\255\255\255x')
return cmsgpack.unpack('\221\127\255\255\255')
return cmsgpack.unpack('\193')
return cmsgpack.unpack('\196\1x')
return {pcall(cmsgpack.unpack, '\129\192\1')}
return {pcall(cmsgpack.unpack, '\129\203\127\248\0\0\0\0\0\0\1')}
return cmsgpack.unpack_one('\1', 2)
return cjson.encode({1, -0.0, 0.1, 1e14, 123456789012345678, 1e-5, 0.0001234, 1/3, 99999999999999.9, -1e100, 7367425523494912, true, cjson.null})
return cjson.encode({'a/"\\\0\1\b\t\n\f\r\127\200\255', {}, {a = {[3] = 1}}, {[1.5] = 1}, {[0] = 1}})
return cjson.encode({[20] = 1})
cjson = cjson.new()
local json = cjson.new(); json.encode_sparse_array(true); json.encode_number_precision(3); json.encode_invalid_numbers('null'); return {json.encode({[20] = 1234.5}), json.encode({1/0}), json.encode_invalid_numbers(), json.encode_sparse_array()}
return cjson.new().encode_max_depth(0)
return cjson.new().encode_keep_buffer('maybe')
return cjson.encode(0/0)
return cjson.encode({[true] = 1})
return cjson.encode(type)
return cjson.encode()
local t = {}; t[1] = t; return cjson.encode(t)
return cjson.encode(cjson.decode(' [1, -0, 2.5e3, 0.3e-3, 007, 0x1F, +4, 1., 12345678901234567890, true, false, null, {"k": []}, "\\u00e9\\ud83d\\ude00\\u0000\\/\\n\255"] '))
return {tostring(cjson.decode('-inf')), tostring(cjson.decode('Infinity')), tostring(cjson.decode('1e999')), cjson.decode('null') == cjson.null, cjson.decode(12)}
local errors = {}; for i, text in ipairs {'', '{', '[1', '[1,]', '{"a"', '{"a" 1}', '{"a":1 "b"}', '{1:2}', '1 true', '"abc', '"\\x"', '"\\u12"', '"\\ud800x"', '"\\udc00"', 'tru', '-', '?', '}', '1\0', '[null null]', '.5', '1e', '+'} do errors[i] = select(2, pcall(cjson.decode, text)) end; return errors
return cjson.decode(('['):rep(1001))
