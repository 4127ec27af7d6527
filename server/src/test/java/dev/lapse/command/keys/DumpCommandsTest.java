package dev.lapse.command.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import dev.lapse.bytes.Buffer;
import dev.lapse.rdb.Crc64;
import dev.lapse.rdb.RdbWriter;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.Resp;
import dev.lapse.testing.StockRedis;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.MigrateParams;
import redis.clients.jedis.params.SetParams;

class DumpCommandsTest extends NodeTest {
    private static final String STRING_V = "\0\1v";

    private static String payload(String body, int version) {
        Buffer bytes = new Buffer().put(body.getBytes(ISO_8859_1)).put(version).put(0);
        bytes.put(RdbWriter.checksum(Crc64.update(0, bytes.array(), 0, bytes.length())));
        return new String(bytes.view().toArray(), ISO_8859_1);
    }

    @Test
    void restoresWhatItDumped() {
        client.run("SET k v").expect("DUMP k", payload(STRING_V, 10)).expect("DUMP absent", null);

        assertThat(eventsOf(() -> client.callWords("RESTORE", "copy", 500, payload(STRING_V, 10), "IDLETIME", 9)))
                .containsExactly("restore copy");
        client.expect("OBJECT IDLETIME copy", 9).expect("GET copy", "v").expect("PTTL copy", 500);
    }

    @Test
    void effectHasAnAbsoluteDeadlineAndAVersionThatRedis70Takes() {
        assertThat(effectsOf(() -> client.callWords("RESTORE", "k", 500, payload(STRING_V, 80))))
                .containsExactly("RESTORE k " + (NOW + 500) + " " + payload(STRING_V, 10) + " ABSTTL");
        assertThat(effectsOf(() -> client.callWords("RESTORE", "k", 1, payload(STRING_V, 10), "ABSTTL", "REPLACE")))
                .containsExactly("DEL k");
    }

    @Test
    void refusalLeavesTheKeyAlone() {
        client.run("SET k old");

        assertThat(List.of(
                        client.callWords("RESTORE", "k", 0, payload(STRING_V, 10)),
                        client.callWords("RESTORE", "k", -1, payload(STRING_V, 10), "REPLACE"),
                        client.callWords("RESTORE", "k", 0, payload(STRING_V, 10) + "x", "REPLACE"),
                        client.callWords("RESTORE", "k", 0, payload(STRING_V, 0), "REPLACE"),
                        client.callWords("RESTORE", "k", 0, payload("\2\2\1a\1a", 10), "REPLACE")))
                .map(reply -> ((Resp.Failure) reply).text())
                .containsExactly(
                        "BUSYKEY Target key name already exists.",
                        "ERR Invalid TTL value, must be >= 0",
                        "ERR DUMP payload version or checksum are wrong",
                        "ERR DUMP payload version or checksum are wrong",
                        "ERR Bad data format: a set has a member twice at offset 6");
        client.expect("GET k", "old");
    }

    @Test
    void migrateKeepsAKeyThatTheTargetNeverAcknowledged() {
        // In a world, no other node gets a turn while a command runs.
        int silentPort = world.start().port();
        client.run("SET k v").expect("MIGRATE 127.0.0.1 " + silentPort + " absent 0 100", "NOKEY");

        client.expectError("MIGRATE 127.0.0.1 " + silentPort + " k 0 100", "IOERR")
                .expect("GET k", "v");
    }

    @Test
    void migrateMovesOnlyTheKeysThatRedisTakes(@TempDir Path folder) {
        try (StockRedis redis = new StockRedis(folder, "--requirepass", "secret");
                Jedis target = redis.connect();
                Lapse lapse = Lapse.start();
                Jedis source = new Jedis("127.0.0.1", lapse.port())) {
            target.auth("secret");
            target.select(2);
            target.set("taken", "theirs");
            source.mset("taken", "mine", "large", "x".repeat(3_000_000));
            source.set("lock", "owner", new SetParams().ex(1000));
            MigrateParams wrong = new MigrateParams().auth("wrong");
            MigrateParams right = new MigrateParams().auth("secret");

            assertThatThrownBy(() -> source.migrate("127.0.0.1", redis.port(), 2, 9000, wrong, "lock"))
                    .hasMessageContaining("WRONGPASS");
            assertThatThrownBy(() -> source.migrate("127.0.0.1", redis.port(), 99, 9000, right, "lock"))
                    .hasMessageContaining("DB index is out of range");
            assertThatThrownBy(
                            () -> source.migrate("127.0.0.1", redis.port(), 2, 9000, right, "lock", "taken", "large"))
                    .hasMessageContaining("BUSYKEY");

            assertThat(source.keys("*")).containsExactly("taken");
            assertThat(target.mget("taken", "lock")).containsExactly("theirs", "owner");
            assertThat(target.strlen("large")).isEqualTo(3_000_000);
            assertThat(target.ttl("lock")).isPositive();
        }
    }

    @Test
    void aZeroChecksumIsNoneAndIsNotPassedOn() {
        byte[] payload = HexFormat.of().parseHex("0001760a00" + "00".repeat(8));
        assertThat(effectsOf(() -> client.callWords("RESTORE", "k", 0, payload)))
                .containsExactly("RESTORE k 0 " + client.call("DUMP k"));
        client.expect("GET k", "v");
    }
}
