package dev.lapse.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.testing.Patience;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Folders that released versions wrote, each with a snapshot and entries after it. They are never changed. */
class StoredFoldersTest {
    @TempDir
    private Path dir;

    @Test
    void aMembersFolderOpensWithItsDataAndUsers() throws Exception {
        try (Lapse member = open("member", "no");
                SocketClient client = new SocketClient(member.port())) {
            Patience.await().until(() -> client.call("SET", "new", "v").equals("OK"));

            assertThat(client.call("PEXPIRETIME", "lock")).isEqualTo(4_000_000_000_000L);
            assertThat(client.call("STRLEN", "filler")).isEqualTo(9000L);
            assertThat(client.call("HGET", "session", "user")).isEqualTo("ada");
            assertThat(client.call("AUTH", "early", "one")).isEqualTo("OK");
            assertThat(client.call("AUTH", "late", "two")).isEqualTo("OK");
            client.call("SELECT", 2);
            assertThat(client.call("LRANGE", "jobs", 0, -1)).isEqualTo(List.of("a", "b", "c"));
        }
    }

    /** Its snapshot has the first half of the slots, and its log the move of the second. */
    @Test
    void aShardsFolderOpensWithItsSlotsAndKeys() throws Exception {
        try (Lapse member = open("shard", "yes");
                SocketClient client = new SocketClient(member.port())) {
            Patience.await().until(() -> client.call("SET", "b", "v").equals("OK"));

            assertThat(client.call("PEXPIRETIME", "foo")).isEqualTo(4_000_000_000_000L);
            assertThat(client.call("LRANGE", "bar", 0, -1)).isEqualTo(List.of("a", "b"));
            assertThat(client.call("CLUSTER", "NODES"))
                    .asString()
                    .hasLineCount(1)
                    .contains(" 0-16383");
        }
    }

    private Lapse open(String name, String clusterEnabled) throws Exception {
        Path stored = Path.of(getClass().getResource("/folders/" + name).toURI());
        try (Stream<Path> files = Files.walk(stored)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, dir.resolve(stored.relativize(file)));
            }
        }
        return Lapse.builder()
                .set("dir", dir.toString())
                .set("cluster-enabled", clusterEnabled)
                .set("quorum-address", name.equals("member") ? "127.0.0.1:7301" : "127.0.0.1:7303")
                .set("quorum-port", String.valueOf(Programs.freePort()))
                .start();
    }
}
