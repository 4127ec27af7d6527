package dev.lapse.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The files hold every directive of Redis 8.8 and of Valkey 9.1, as those servers wrote them when told to write all. */
class NewerFilesTest extends NodeTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"redis-8.8.conf, -@array -hotkeys +hotkeys|get", "valkey-9.1.conf, 'db=1,2 +@all -clusterscan'"})
    void whatTheyWriteLoadsAndOutlastsARewrite(String name, String rules) throws IOException {
        Path file = folder.resolve(name);
        try (InputStream written = getClass().getResourceAsStream(name)) {
            Files.copy(written, file);
        }
        TestNode server = world.start(file.toString());
        TestClient admin = server.connect().run("ACL SETUSER idle off", "CONFIG REWRITE");
        Object users = admin.call("ACL LIST");
        server.stop();
        server.boot();

        assertThat(users.toString()).contains(rules);
        server.connect()
                .expect("ACL LIST", users)
                .run("AUTH worker secret", "SET job:1 v", "APPEND log:1 x")
                .expectError("GET log:1", "NOPERM");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "repl-diskless-load; flushdb; flushdb",
                "repl-diskless-load; flush-before-load; flush-before-load",
                "cluster-slot-stats-enabled; cpu mem; cpu mem",
                "shutdown-on-sigterm; safe failover; safe failover",
                "maxmemory-policy; allkeys-lrm; allkeys-lrm",
                "notify-keyspace-events; Ea$; $E",
                "slot-migration-max-failover-repl-bytes; -1; -1",
                "commandlog-slow-execution-max-len; 7; 7"
            })
    void theirNewerValuesAreTaken(String name, String value, String shown) {
        world.start("--" + name, value).connect().expect("CONFIG GET " + name, List.of(name, shown));
    }

    @ParameterizedTest
    @CsvSource({
        "import-mode, yes, import",
        "rdma-port, 6380, RDMA",
        "tls-auth-clients-user, CN, certificate",
        "notify-keyspace-events, KEo, class 'o'",
        "loadmodule, rejson.so, modules"
    })
    void whatCannotBeHonouredStopsTheStart(String name, String value, String cause) {
        assertThatThrownBy(() -> world.start("--" + name, value)).hasMessageContainingAll(name, cause);
    }

    @Test
    void aCommandThatLapseLacksMayBeRenamed() {
        world.start("--rename-command", "HOTKEYS", "").connect().expectError("HOTKEYS GET", "ERR unknown command");
        assertThatThrownBy(() -> world.start("--rename-command", "HOTKEY", "")).hasMessageContaining("No such command");
    }
}
