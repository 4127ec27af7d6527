package dev.lapse.command.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigCommandsTest extends NodeTest {
    @Test
    void getsByNameAliasOrPatternInAnyCase() {
        client.run("CONFIG SET SLAVE-PRIORITY 7 hash-max-ziplist-entries 3");
        client.expect(
                "CONFIG GET *-Priority replica-priority nothing",
                List.of("replica-priority", "7", "slave-priority", "7"));
        client.expect("CONFIG GET hash-max-listpack-entries", List.of("hash-max-listpack-entries", "3"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nosuch 1            | Unknown option or number of arguments for CONFIG SET - 'nosuch'
            masterauth a b c    | Unknown option or number of arguments for CONFIG SET - '(redacted)'
            hz                  | syntax error
            Timeout 6           | CONFIG SET failed (possibly related to argument 'Timeout') - duplicate parameter
            databases 4         | CONFIG SET failed (possibly related to argument 'databases') - can't set immutable
            dbfilename x.rdb    | CONFIG SET failed (possibly related to argument 'dbfilename') - can't set protected
            maxmemory lots      | CONFIG SET failed (possibly related to argument 'maxmemory') - argument must be a
            """)
    void oneBadPairChangesNothing(String pair, String error) {
        client.expectError("CONFIG SET timeout 5 " + pair, "ERR " + error);
        client.expect("CONFIG GET timeout", List.of("timeout", "0"));
    }

    @Test
    void protectedSettingsCanBeOpenedToThisMachineOnly() {
        TestNode server = world.start("--enable-protected-configs", "local", "--protected-mode", "no");
        server.connect().run("CONFIG SET dbfilename a.rdb");
        server.connectFrom("192.0.2.1").expectError("CONFIG SET dbfilename b.rdb", "ERR CONFIG SET failed");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CONFIG SET hz 10 requirepass hunter2",
                "CONFIG SET requirepas hunter2",
                "CONFIG SET hz masterauth hunter2",
                "ACL SETUSER ann >hunter2",
                "ACL DRYRUN default AUTH hunter2",
                "AUTH hunter2",
                "HELLO 3 AUTH ann hunter2"
            })
    void observersAreToldToHideThePassword(String line) {
        List<String> shown = new ArrayList<>();
        node.engine()
                .runner()
                .observe((call, nanos) -> IntStream.range(0, call.count())
                        .filter(index -> !call.isSecret(index))
                        .forEach(index -> shown.add(call.arg(index).toString())));
        assertThat(client.call(line).toString()).doesNotContain("hunter2");
        assertThat(shown).isNotEmpty().noneMatch(word -> word.contains("hunter2"));
    }

    @Test
    void resetsTheCounters() {
        client.run("GET a", "CONFIG RESETSTAT");
        assertThat(client.info()).containsEntry("keyspace_misses", "0");
    }

    @Test
    void rewriteNeedsAFile() {
        client.expectError("CONFIG REWRITE", "ERR The server is running without a config file");
    }

    @Test
    void settingsAndUsersSurviveARestart(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("redis.conf"), "# mine\nuser ann on >pw +get ~a\n");
        TestNode server = world.start(file.toString());
        TestClient admin = server.connect().run("CONFIG SET maxmemory 1gb", "CONFIG REWRITE");
        assertThat(file).content().startsWith("# mine\nuser ann on >pw +get ~a\n");

        admin.run("ACL SETUSER bob on \"~it's\" (+set ~b)", "CONFIG SET requirepass secret", "CONFIG REWRITE");
        Object users = admin.call("ACL LIST");
        server.stop();
        server.boot();

        server.connect()
                .run("AUTH secret")
                .expect("ACL LIST", users)
                .expect("CONFIG GET maxmemory", List.of("maxmemory", "1073741824"));
    }
}
