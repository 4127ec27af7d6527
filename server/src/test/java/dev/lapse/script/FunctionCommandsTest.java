package dev.lapse.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.FunctionLibraries;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.Resp.Failure;
import dev.lapse.testing.StockRedis;
import dev.lapse.testing.TestClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

class FunctionCommandsTest extends NodeTest {
    private static String library(String name, String function, String body) {
        return "#!lua name=" + name + "\nredis.register_function('" + function + "', function(keys, args) " + body
                + " end)";
    }

    private Object load(String source) {
        return client.callWords("FUNCTION", "LOAD", "REPLACE", source);
    }

    @Test
    void callsAFunctionByItsNameInAnyCase() {
        assertThat(load(library("lib", "Put", "return redis.call('set', keys[1], args[1])")))
                .isEqualTo("lib");

        assertThat(effectsOf("FCALL pUT 1 k v")).containsExactly("SET k v");
        client.expectError("FCALL_RO put 1 k v", "ERR Can not execute a script with write flag")
                .expectError("FCALL put x", "ERR Bad number of keys")
                .run("FUNCTION DELETE lib")
                .expectError("FCALL put 0", "ERR Function not found");
    }

    @Test
    void listsWhatWasRegistered() {
        load("#!lua name=Lib\nserver.register_function{function_name='f', callback=function() end,"
                + " description='text', flags={'allow-stale', 'no-writes'}}");
        load(library("other", "g", ""));

        Map<String, Object> function =
                Map.of("name", "f", "description", "text", "flags", Set.of("no-writes", "allow-stale"));
        client.run("HELLO 3")
                .expect(
                        "FUNCTION LIST LIBRARYNAME l*",
                        List.of(Map.of("library_name", "Lib", "engine", "LUA", "functions", List.of(function))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            return +                                             | Error compiling function: user_function:2:
            return 1                                             | No functions registered
            redis.call('ping')                                   | nonexistent global variable 'call'
            math.random()                                        | nonexistent global variable 'math'
            redis.register_function('a-b', function() end)       | can only contain letters
            server.register_function{function_name = 'f'}        | server.register_function must get a callback argument
            redis.register_function{flags = {'fast'}}            | unknown flag given
            redis.register_function('TAKEN', function() end)     | Function TAKEN already exists
            redis.register_function('f', function() end) local x = #1 | attempt to get length
            while true do end                                    | FUNCTION LOAD timeout
            """)
    void keepsTheOldLibraryWhenItsReplacementFails(String code, String error) {
        load(library("lib", "f", "return 'old'"));
        load(library("other", "taken", ""));
        node.clock().advanceOnEachReading(code.startsWith("while") ? 200_000 : 0);

        assertThat(((Failure) load("#!lua name=lib\n" + code)).text()).contains(error);
        client.expect("FCALL f 0", "old");
    }

    @Test
    void restoresByEachPolicy() {
        load(library("lib", "f", "return 1"));
        Object payload = client.call("FUNCTION DUMP");
        load(library("lib", "f", "return 2"));
        load(library("other", "g", "return 3"));

        assertThat(client.callWords("FUNCTION", "RESTORE", payload))
                .isEqualTo(new Failure("ERR Library lib already exists"));
        client.expect("FCALL f 0", 2).callWords("FUNCTION", "RESTORE", payload, "REPLACE");
        client.expect("FCALL f 0", 1).expect("FCALL g 0", 3).callWords("FUNCTION", "RESTORE", payload, "FLUSH");
        client.expect("FCALL f 0", 1)
                .expectError("FCALL g 0", "ERR Function not found")
                .expectError("FUNCTION RESTORE junk", "ERR DUMP payload version or checksum are wrong");
    }

    @Test
    void exchangesPayloadsWithRedis(@TempDir Path folder) {
        load(library("ours", "f", "return 1"));
        try (StockRedis redis = new StockRedis(folder);
                Jedis stock = redis.connect()) {
            stock.functionRestore(client.call("FUNCTION DUMP").toString().getBytes(ISO_8859_1));
            stock.functionLoad(library("theirs", "g", "return 2"));
            client.callWords("FUNCTION", "RESTORE", stock.functionDump(), "FLUSH");
        }

        client.expect("FCALL f 0", 1).expect("FCALL g 0", 2);
    }

    @Test
    void replicatesOnlyTheChangesThatSucceed() {
        String source = library("lib", "f", "");

        assertThat(effectsOf(() -> {
                    load(source);
                    load("#!lua name=bad\nreturn");
                    client.run("FUNCTION LIST", "FUNCTION DELETE lib", "FUNCTION FLUSH");
                }))
                .containsExactly("FUNCTION LOAD REPLACE " + source, "FUNCTION DELETE lib", "FUNCTION FLUSH");
    }

    @Test
    void takesASnapshotsLibrariesWholeOrNotAtAll() {
        load(library("lib", "f", "return 1"));
        FunctionLibraries libraries = node.engine().functionLibraries();
        Bytes next = Bytes.of(library("next", "f", "return 2"));

        assertThatThrownBy(() -> libraries.replaceAll(List.of(next, Bytes.of("junk"))))
                .hasMessageContaining("metadata");
        client.expect("FCALL f 0", 1);
        libraries.replaceAll(List.of(next));
        client.expect("FCALL f 0", 2);
        assertThat(libraries.sources()).containsExactly(next);
    }

    @Test
    void showsAndKillsASlowFunction() {
        load(library("lib", "spin", "while true do end"));
        TestClient other = node.connect().run("PING");
        node.engine().config().set(ServerSettings.BUSY_REPLY_THRESHOLD, 1L);
        node.clock().advanceOnEachReading(20_000);

        client.send("FCALL spin 0 arg");
        List<Object> replies = other.send("SCRIPT KILL")
                .send("FUNCTION STATS")
                .send("FUNCTION KILL")
                .replies();

        assertThat(replies.toString())
                .contains("only call FUNCTION KILL", "name, spin, command, [FCALL, spin, 0, arg]")
                .endsWith("OK]");
        assertThat(client.rawReplies()).startsWith("-ERR Script killed by user");
    }

    @Test
    void aReplicaRestoresWhatItsOwnLimitWouldRefuse() {
        TestClient replica = world.start("--proto-max-bulk-len", "1mb").connect();
        load(library("lib", "f", "return 1") + " --" + "x".repeat(1 << 20));
        Object payload = client.call("FUNCTION DUMP");
        client.run("FUNCTION FLUSH");
        replica.run("REPLICAOF 127.0.0.1 " + node.port());

        assertThat(client.callWords("FUNCTION", "RESTORE", payload)).isEqualTo("OK");
        replica.run("REPLICAOF NO ONE").expect("FCALL f 0", 1);
    }
}
