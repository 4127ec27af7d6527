package dev.lapse.script.lua;

import static dev.lapse.script.lua.LuaRig.bulk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.resp.Reply;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxTest {

    private final LuaRig lua = new LuaRig();

    @AfterEach
    void theNextScriptRunsInASmallHeap() {
        lua.pollsUntilKilled = Integer.MAX_VALUE;
        assertThat(lua.run("local n = 0 for i = 1, 1e5 do n = n + 1 end return n"))
                .isEqualTo(":100000\r\n");
        assertThat(lua.interpreter.usedBytes()).isLessThan(4 << 20);
    }

    @Test
    void showsOnlyTheListedGlobals() {
        assertThat(lua.run("local names = {} for name in pairs(_G) do names[#names + 1] = name end"
                        + " for name in pairs(os) do names[#names + 1] = 'os.' .. name end"
                        + " table.sort(names) return table.concat(names, ' ')"))
                .isEqualTo(
                        bulk(
                                "ARGV KEYS _G _VERSION assert bit cjson cmsgpack collectgarbage coroutine error gcinfo"
                                        + " getmetatable ipairs load loadstring math next os os.clock pairs pcall rawequal rawget rawset"
                                        + " redis select server setmetatable string struct table tonumber tostring type unpack xpcall"));
    }

    /** CVE-2022-24735 and CVE-2025-46818: one user's script changed what another's would call. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "leak = 1",
                "loadstring('leak = 1')()",
                "rawset(_G, 'leak', 1)",
                "rawset(redis, 'call', 1)",
                "setmetatable(_G, {})",
                "getmetatable(_G).__index = {}",
                "getmetatable('').__index = {}",
                "getmetatable('').__index.rep = 1",
                "rawget(_G, 'string').rep = 1",
                "select(2, pairs(cjson)).encode = 1",
                "table.insert(math, 1)"
            })
    void refusesToChangeWhatScriptsShare(String script) {
        assertThat(lua.run(script)).contains("Attempt to modify a readonly table");
    }

    @Test
    void handsOutNoTableThatAScriptCouldWriteTo() {
        String script = """
                local seen, writable = {}, {}
                local function visit(value, path)
                  if type(value) ~= 'table' and type(value) ~= 'userdata' or seen[value] then return end
                  seen[value] = true
                  if pcall(rawset, value, 'leak', 1) then writable[#writable + 1] = path end
                  visit(getmetatable(value), path .. '/metatable')
                  if type(value) == 'table' then for name, member in pairs(value) do visit(member, name) end end
                end
                visit(_G, '_G') visit(getmetatable(''), 'strings')
                table.sort(writable)
                return table.concat(writable, ' ')""";

        assertThat(lua.run(script)).isEqualTo(bulk("ARGV KEYS"));
    }

    @Test
    void forgetsSettingsAndSeedsBetweenScripts() {
        String seeded = lua.run(
                "cjson.encode_number_precision(2) math.randomseed(1) local n = math.random(1e9) math.randomseed(1) return n");

        assertThat(lua.run("return cjson.encode(1234)")).isEqualTo(bulk("1234"));
        assertThat(lua.run("return math.random(1e9)")).startsWith(":").isNotEqualTo(seeded);
    }

    @Test
    void refusesBytecode() {
        assertThat(lua.run("\033LuaQ")).contains("precompiled chunks are not accepted");
        assertThat(lua.run("return select(2, loadstring('\\27LuaQ'))")).contains("precompiled chunks");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while true do end",
                "while true do pcall(function() while true do end end) end",
                "local function spin() while true do end end while true do xpcall(spin, spin) end",
                "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
                "local function f(n) for i = 1, 50 do if n > 0 then coroutine.wrap(f)(n - 1) end end end f(20)",
                "while true do redis.pcall('+OK\\r\\n') end",
                "table.sort({1, 2, 3}, function() while true do end end)",
                "local t = {} for i = 1, 3e4 do t[i] = -i end table.sort(t)",
                "table.insert({}, -2^31, 1)",
                "local function f() return f() end return f()",
                "repeat until false",
                "local n = 0 for i = 1, 1/0 do n = n + i end",
                "local n, t = 0, {} for i = 1, 1/0 do t.n = n n = n + i end",
                "for _ in rawequal, 1, 1 do end for i = 1, 1/0 do end",
                "return loadstring(('do end '):rep(1e6))",
                "return ('a'):rep(60):find(('a*'):rep(20) .. 'b')",
                "return ('a'):rep(40):match(('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
                "for _ in ('a'):rep(1e6):gmatch('.-b') do end",
                "return ('a'):rep(1e6):gsub('.-b', '')",
                "return ('a'):rep(2e6):find(('a'):rep(1e6) .. 'b', 1, true)",
                "local t = {} for i = 1, 60 do t = {t, t} end return t",
                "local t = {} for i = 1, 60 do t = {t, t} end return cjson.encode(t)"
            })
    void killsARunawayScript(String script) {
        lua.pollsUntilKilled = 100;

        assertThat(lua.run(script)).startsWith("-" + LuaRig.KILLED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rawequal(a, b)",
                "local _ = t[b]",
                "t[b] = true",
                "pcall(cjson.decode, a)",
                "loadstring(a)",
                "pcall(struct.size, size)",
                "pcall(struct.unpack, 's', a)",
                "pcall(string.match, '', set)"
            })
    void isAskedToStopBetweenReadingsOfALongString(String statement) {
        lua.pollsUntilKilled = 40;

        assertThat(lua.run(
                        "local a = '--' .. ('x'):rep(2^20) local b, t, size, set = a .. '', {[a] = true}, 'c' .. ('0'):rep(2^20), '[' .. a for i = 1, 50 do "
                                + statement + " end"))
                .startsWith("-" + LuaRig.KILLED);
    }

    @Test
    void isAskedToStopEveryFewCommands() {
        lua.pollsUntilKilled = 10;

        assertThat(lua.run("for i = 1, 500 do redis.call(':1\\r\\n') end")).startsWith("-" + LuaRig.KILLED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local t = {} for i = 1, 2e5 do t[i] = i * 7919 % 200003 end table.sort(t)",
                "local t = {} for i = 1, 4e5 do t[i] = i end table.insert(t, 1, 0) table.remove(t, 1)",
                "local s = ('x'):rep(2^20):gsub('.', {x = 'y'})",
                "local s = ('x'):rep(2^20) s = table.concat({s, s, s, s, s, s})",
                "cjson.decode('[' .. ('{\"id\":1,\"name\":true,\"done\":true},'):rep(5e4) .. '1]')",
                "local t = {} t[('x'):rep(1e7)] = 1 t[next(t)] = nil local s = ('y'):rep(1e7)"
            })
    void letsAScriptFinishThatHoldsLessThanTheLimit(String script) {
        assertThat(lua.run(script + " return 1")).isEqualTo(":1\r\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "collectgarbage(big)",
                "cjson.encode_keep_buffer(big)",
                "cjson.decode(big)",
                "assert(loadstring(big))",
                "return big + 1",
                "loadstring('local t = {} t.a' .. big .. '()')()"
            })
    void quotesLittleOfALongStringInAnError(String statement) {
        assertThat(lua.run("local big = ('1'):rep(2^20) " + statement))
                .startsWith("-ERR")
                .hasSizeLessThan(2000);
    }

    @Test
    void makesDoWithItsClaimInAFullServer() {
        String script = "local held = ('x'):rep(1e4) for i = 1, 1e5 do local t = {} end return 1";
        lua.interpreter.trim();
        lua.serverIsFull = true;

        assertThat(lua.run(script)).isEqualTo(":1\r\n");
        assertThat(lua.run("return #('x'):rep(1e6)")).startsWith("-OOM");
    }

    @Test
    void survivesJavasLackOfMemoryUnlessACommandWasRunning() {
        lua.javaIsFull = true;

        assertThat(lua.run("pcall(os.clock)")).startsWith("-OOM");
        assertThatThrownBy(() -> lua.run("redis.pcall('+OK')")).isInstanceOf(OutOfMemoryError.class);
    }

    @Test
    void givesBackWhatALibraryNoLongerHolds() {
        String library =
                "local state = ('x'):rep(1e7) redis.register_function('f', function() state = nil collectgarbage() end)";
        Interpreter.Handle deleted = lua.interpreter
                .loadLibrary(LuaRig.latin(library), () -> null)
                .get(0)
                .handle();
        lua.interpreter.release(deleted);
        lua.interpreter.trim();
        assertThat(lua.claimedBytes).isLessThan(1 << 20);

        Interpreter.Handle emptied = lua.interpreter
                .loadLibrary(LuaRig.latin(library), () -> null)
                .get(0)
                .handle();
        assertThat(lua.claimedBytes).isGreaterThan(10_000_000);
        lua.interpreter.run(new Interpreter.Target(emptied, "f", true), List.of(), List.of(), lua, new Reply());
        assertThat(lua.claimedBytes).isLessThan(1 << 20);
    }

    @Test
    void countsTheDescriptionsOfFunctions() {
        String library =
                "for i = 1, 50 do redis.register_function{function_name = 'f' .. i, callback = function() end, description = ('x'):rep(2^19)} end";

        assertThatThrownBy(() -> lua.interpreter.loadLibrary(LuaRig.latin(library), () -> null))
                .hasMessageContaining("exceeded the Lua memory limit");
        lua.interpreter.trim();
    }

    @Test
    void runsNoCommandOnceKilled() {
        lua.pollsUntilKilled = 10;

        lua.run("coroutine.resume(coroutine.create(function() while true do end end)) redis.pcall('+OK\\r\\n')");

        assertThat(lua.lastCommand).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "return ('x'):rep(2^31 - 1)",
                "return string.rep(big, 1e6)",
                "while true do big = big .. big end",
                "collectgarbage('stop') collectgarbage('setpause', 1e6) while true do big = big .. big end",
                "while true do pcall(function() big = big .. big end) end",
                "coroutine.wrap(function() while true do big = big .. big end end)()",
                "return loadstring('local s = ... return #(s' .. ('..s'):rep(100) .. ')')(big)",
                "local t = {} for i = 1, 1e9 do t[i] = {} end",
                "return #table.concat(many)",
                "return #table.concat(many, '', 2^32 + 1, 2^32 + 5000)",
                "return #string.format(('%s'):rep(5000), unpack(many))",
                "return #big:sub(1, 5000):gsub('.', big)",
                "return #big:sub(1, 5000):gsub('.', {x = big})",
                "return #cjson.encode(many)",
                "return #cjson.decode('[' .. ('[],'):rep(1e6) .. '1]')",
                "return #cmsgpack.pack(many)",
                "return #struct.pack(('c0'):rep(5000), unpack(many))",
                "return redis.call(unpack(many))",
                "return many",
                "error(big:rep(4))",
                "return loadstring('return [[' .. big:rep(4) .. ']]')",
                "return {err = big:rep(4)}",
                "return {big_number = big:rep(4)}",
                "return #redis.error_reply(big:rep(4)).err",
                "local t = {} for i = 1, 1e9 do t[i] = i end",
                "local t = {} for i = 1, 1e9 do t[i + 0.5] = true end",
                "local f while true do local g = f f = function() return g end end",
                "local t = {} for i = 1, 100 do t[i] = big:gsub('^x', i):gmatch('') end",
                "local t = {} for i = 1, 100 do t[i] = select(2, pcall(function() return _G[big] end)) end",
                "local t = {} for i = 1, 100 do t[i] = loadstring('return [[' .. i .. big .. ']]') end",
                "local t = {} for i = 1, 100 do t[i] = coroutine.wrap(function(s) coroutine.yield() end) t[i](big .. i) end",
                "local function f() return (big .. '!'):gsub('!', f) end return f()",
                "local function f(...) return 1, f(1, ...) end return f(unpack(many))"
            })
    void stopsAScriptThatEatsMemory(String script) {
        String setUp = "local big, many = ('x'):rep(2^20), {} for i = 1, 5000 do many[i] = big end ";

        assertThat(lua.run(setUp + script)).startsWith("-ERR Script exceeded the Lua memory limit of 16777216 bytes");
    }

    @Test
    void doesNotCountGarbageOrFinishedCoroutinesAgainstTheLimit() {
        assertThat(lua.run("local big = ('x'):rep(2^20) for i = 1, 100 do local copy = big .. i end"
                        + " for i = 1, 30000 do coroutine.wrap(function() bit.bnot(i) end)() end return 1"))
                .isEqualTo(":1\r\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local function f() return 1 + f() end return f()",
                "local function f() return 1 + #redis.call('*1\\r\\n+a\\r\\n') + f() end return f()",
                "local function f() return (('a'):gsub('a', f)) end return f()",
                "local function f() return coroutine.wrap(f)() end return f()",
                "local t = setmetatable({}, {__index = function(t, k) return t[k] + cjson.decode('[[1]]') end}) return t.x",
                "return assert(loadstring('return ' .. ('('):rep(1e5)))",
                "return ('a'):rep(3e5):find(('a?'):rep(3e5))",
                "cjson.decode_max_depth(2^30) return cjson.decode(('['):rep(1e6))",
                "return cmsgpack.unpack(('\\145'):rep(1e6))",
                "return cmsgpack.unpack(('\\1'):rep(1e6))",
                "return struct.unpack(('b'):rep(1e5), ('x'):rep(1e5))"
            })
    void turnsDeepNestingIntoAnError(String script) {
        assertThat(lua.run(script)).matches("(?s)-ERR .*(stack overflow|too many|too complex).*");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0, 2^31 - 1", "-2^31, 2^31 - 1", "-2, 2^31 - 1", "2^31, 2^31 - 1 + 2^32"})
    void refusesAnUnpackThatWouldOverflow(String range) {
        assertThat(lua.run("return select('#', unpack({1}, " + range + "))")).contains("too many results to unpack");
    }

    @Test
    void refusesAHugeSource() {
        assertThatThrownBy(() -> lua.interpreter.compile(LuaRig.latin("return [" + "=".repeat(32 << 20))))
                .hasMessageEndingWith("the source is longer than 33554432 bytes");
    }

    /** CVE-2024-31449. */
    @Test
    void formatsHexOfTheMostNegativeWidth() {
        assertThat(lua.run("return bit.tohex(65535, -2147483648)")).isEqualTo(bulk("0000FFFF"));
    }
}
