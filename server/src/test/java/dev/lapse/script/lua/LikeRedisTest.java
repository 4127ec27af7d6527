package dev.lapse.script.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.StockRedis;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same scripts get the same bytes from the interpreter and from stock Redis. */
class LikeRedisTest {
    private static StockRedis redis;
    private static LuaRig lua;

    @BeforeAll
    static void start(@TempDir Path folder) {
        redis = new StockRedis(folder);
        lua = new LuaRig();
    }

    @AfterAll
    static void stop() {

        redis.close();
    }

    static List<String> scripts() throws IOException {
        List<String> scripts = new ArrayList<>();
        for (String name : List.of("like-redis.lua", "language.lua")) {
            try (InputStream in = LikeRedisTest.class.getResourceAsStream(name)) {
                new String(in.readAllBytes(), ISO_8859_1)
                        .lines()
                        .filter(line -> !line.startsWith("--"))
                        .forEach(scripts::add);
            }
        }
        return scripts;
    }

    @ParameterizedTest
    @MethodSource("scripts")
    void answersAsRedisDoes(String script) throws IOException {
        assertThat(lua.run(script)).as(script).isEqualTo(askRedis(script));
    }

    @Test
    void runsRandomScriptsAsRedisDoes() throws IOException {
        for (int seed = 1; seed <= Integer.getInteger("lapse.seeds", 150); seed++) {
            RandomScripts scripts = new RandomScripts(seed);
            for (String script : List.of(
                    scripts.tableEdits(), scripts.sort(), scripts.formats(), scripts.program(), scripts.arithmetic())) {
                answersAsRedisDoes(script);
            }
        }
    }

    @Test
    void matchesPatternsAsRedisDoes() throws IOException {
        String script = """
                local text, pattern = ARGV[1], ARGV[2]
                local function try(...) local results = {pcall(...)} return results[1] and results or 'failed' end
                local function all() local found = {} for a, b in text:gmatch(pattern) do found[#found + 1] = {a, b} end return found end
                return {try(string.find, text, pattern), try(string.match, text, pattern, -4), try(all),
                  try(string.gsub, text, pattern, '<%0%1%%>'), try(string.gsub, text, pattern, {a = 1, b = false}, 2),
                  try(string.gsub, text, pattern, function(a, b) return b and b .. a end)}""";
        String[] items = "a b . %a %d %W %s %p [ab] [^a] [%d-] [a-c] []] %b() %f[%w] (a) (.) () (%w+) %1 ( ) ^ $ % %( ["
                .split(" ");
        Random random = new Random(1);
        for (int round = 0; round < 400; round++) {
            String text = randomText(random, "a a b c 1 ( ) - ] ^ \t \0".split(" "), 10);
            String pattern =
                    randomText(random, items, 3).replaceAll("(?<=[a.\\]])", pick(random, "", "*", "+", "-", "?"));
            assertThat(lua.run(script, text, pattern))
                    .as("%s in %s", pattern, text)
                    .isEqualTo(askRedis(script, text, pattern));
        }
    }

    private static String randomText(Random random, String[] pieces, int most) {
        return Stream.generate(() -> pick(random, pieces))
                .limit(1 + random.nextInt(most))
                .collect(Collectors.joining());
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static String askRedis(String script, String... arguments) throws IOException {
        String request = Stream.concat(Stream.of("EVAL", script, "0"), Stream.of(arguments))
                .map(LuaRig::bulk)
                .collect(Collectors.joining("", "*" + (3 + arguments.length) + "\r\n", "QUIT\r\n"));
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), redis.port())) {
            socket.getOutputStream().write(request.getBytes(ISO_8859_1));
            String replies = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
            return replies.substring(0, replies.length() - "+OK\r\n".length());
        }
    }
}
