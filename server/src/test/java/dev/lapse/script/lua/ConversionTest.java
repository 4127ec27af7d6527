package dev.lapse.script.lua;

import static dev.lapse.script.lua.LuaRig.bulk;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConversionTest {

    private final LuaRig lua = new LuaRig();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 256, 4095, 4096, 4097, 131_073, 1_000_000})
    void carriesAnyBytesInAndOut(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        String text = LuaRig.latin(Bytes.wrap(bytes));

        assertThat(lua.run("return redis.call(ARGV[1], 7, ARGV[2], '')", bulk(text), text))
                .isEqualTo(bulk(text));
        assertThat(lua.lastCommand).containsExactly(bulk(text), "7", text, "");
    }

    @Test
    void passesNumbersToCommandsWithoutLosingDigits() {
        lua.run("redis.call('+OK\\r\\n', 7367425523494912, 0.1, 1/3, -1/(1/0), 1e100, 1/0)");

        assertThat(lua.lastCommand).endsWith("7367425523494912", "0.1", "0.3333333333333333", "0", "1e+100", "inf");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "+OK;",
                "-WRONGTYPE no;",
                ":-5;",
                "_;",
                "#t;",
                "#f;",
                ",1.5;",
                ",-inf;",
                "(123456789012345678901234;",
                "=5;txt:a;",
                "%1;$1;k;*2;:1;#f;",
                "~1;$1;m;",
                "*0;"
            })
    void returnsEveryResp3ReplyUnchanged(String lines) {
        String reply = lines.replace(";", "\r\n");
        lua.resp3 = true;

        assertThat(lua.run("redis.setresp(3) return redis.pcall(ARGV[1])", reply))
                .isEqualTo(reply);
    }

    @Test
    void readsResp2NullsAsFalseAndSkipsAttributes() {
        String script = "return tostring(redis.call(ARGV[1]))";

        assertThat(lua.run(script, "$-1\r\n")).isEqualTo(bulk("false"));
        assertThat(lua.run(script, "*-1\r\n")).isEqualTo(bulk("false"));
        assertThat(lua.run(script, "|1\r\n+k\r\n:1\r\n:2\r\n")).isEqualTo(bulk("2"));
    }

    @Test
    void saysWhereAFailedCommandWasCalled() {
        assertThat(lua.run("\n\nreturn redis.call(ARGV[1])", "-CODE no\r\n"))
                .matches("-CODE no script: \\w{40}, on @user_script:3\\.\r\n");
    }

    @Test
    void takesAsManyArgumentsAsUnpackGives() {
        assertThat(lua.run("local t = {} for i = 1, 7999 do t[i] = i % 2 == 0 and i or 's' end"
                        + " return redis.call('*1\\r\\n:1\\r\\n', unpack(t))"))
                .isEqualTo("*1\r\n:1\r\n");
        assertThat(lua.lastCommand).hasSize(8000).endsWith("7998", "s");
    }

    @Test
    void tellsTheVersionAsTextAndAsANumber() {
        assertThat(lua.run("return redis.REDIS_VERSION .. ' ' .. bit.tohex(redis.REDIS_VERSION_NUM)"))
                .isEqualTo(bulk("7.4.0 00070400"));
    }

    @Test
    void cutsOffAResultThatContainsItself() {
        assertThat(lua.run("local t = {} t[1] = t return t"))
                .isEqualTo("*1\r\n".repeat(1000) + "-ERR reached lua stack limit\r\n");
    }
}
