package dev.lapse.rdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.testing.StockRedis;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Value;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.string.StringValue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import redis.clients.jedis.Jedis;

/** Snapshots that real servers wrote, each beside its live contents. */
class SampleSnapshotsTest {
    static final String[] SERVERS = {"redis-3.0.7", "redis-7.0.15", "redis-7.4.1", "valkey-8.0.1"};

    @ParameterizedTest
    @FieldSource("SERVERS")
    void readsWhatTheServerHeld(String server) throws IOException {
        Map<String, Map<String, Object>> keys = Contents.of(Contents.sample(server + ".rdb"));

        assertThat(keys.keySet().stream().filter(key -> key.startsWith("0/job:")))
                .as("ghosts")
                .hasSize(server.equals("redis-3.0.7") ? 0 : 5);
        keys.keySet().removeIf(key -> key.startsWith("0/job:"));
        assertThat(keys).isEqualTo(expected(server));
    }

    @ParameterizedTest
    @FieldSource("SERVERS")
    void readsWhatItWrites(String server) throws IOException {
        byte[] original = Contents.sample(server + ".rdb");

        assertThat(Contents.of(Contents.rewritten(original, true))).isEqualTo(Contents.of(original));
    }

    @ParameterizedTest
    @FieldSource("SERVERS")
    void findsTheSameRecordsWithoutBuildingValues(String server) throws IOException {
        byte[] snapshot = Contents.sample(server + ".rdb");
        RdbReader full = Contents.open(snapshot);
        RdbReader light = RdbReader.openWithoutValues(new ByteArrayInputStream(snapshot));

        RdbReader.Kind kind;
        do {
            kind = full.next();
            assertThat(light.next()).isEqualTo(kind);
            assertThat(light.key()).isEqualTo(full.key());
            assertThat(light.deadline()).isEqualTo(full.deadline());
            assertThat(light.offset()).isEqualTo(full.offset());
            assertThat(light.uncompressedOffset()).isEqualTo(full.uncompressedOffset());
            assertThat(light.strings()).isEqualTo(full.strings());
            assertThat(kind != RdbReader.Kind.KEY
                            || light.typeName().equals("string") == (Contents.valueAt(full) instanceof StringValue))
                    .isTrue();
            assertThat(light.effectiveDeadline())
                    .isEqualTo(Math.min(
                            full.deadline(),
                            full.value() instanceof HashValue hash ? hash.lastDeadline() : Deadlines.NEVER));
        } while (kind != RdbReader.Kind.END);
        assertThat(light.offset()).isEqualTo(snapshot.length);
        assertThat(light.uncompressedOffset()).isGreaterThan(snapshot.length);
    }

    @Test
    void redisTakesItsSnapshotsAndPayloads(@TempDir Path folder) throws IOException {
        byte[] original = Contents.sample("valkey-8.0.1.rdb");
        Files.write(folder.resolve("dump.rdb"), Contents.rewritten(original, false));

        try (StockRedis redis = new StockRedis(folder, "--sanitize-dump-payload", "yes");
                Jedis client = redis.connect()) {
            assertThat(client.functionList()).hasSize(1);
            assertThat(client.xrevrange("stream600", "+", "-")).hasSize(599);
            Set<String> keys = client.keys("*0");
            assertThat(keys).isNotEmpty();
            for (String key : keys) {
                Value value = DumpPayload.value(Bytes.wrap(client.dump(key)), Integer.MAX_VALUE, ChunkPool.onHeap());
                client.del(key);
                client.restore(key, 0, DumpPayload.of(value).toArray());
            }
            assertThat(DumpPayload.functions(Bytes.wrap(client.functionDump()), Integer.MAX_VALUE, bytes -> {}))
                    .hasSize(1);
            client.save();
        }

        assertThat(Contents.of(Files.readAllBytes(folder.resolve("dump.rdb")))).isEqualTo(expected("valkey-8.0.1"));
    }

    private static Map<String, Map<String, Object>> expected(String server) throws IOException {
        Map<String, Map<String, Object>> keys = new TreeMap<>();
        JSONObject databases = new JSONObject(new String(Contents.sample(server + ".json"), UTF_8));
        for (String db : databases.keySet()) {
            for (String key : databases.getJSONObject(db).keySet()) {
                Map<String, Object> facts =
                        databases.getJSONObject(db).getJSONObject(key).toMap();
                facts.remove("pfcount");
                keys.put(db + "/" + key, facts);
            }
        }
        return keys;
    }
}
