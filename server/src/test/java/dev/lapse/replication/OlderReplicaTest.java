package dev.lapse.replication;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.testing.StockRedis;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.params.XClaimParams;

/** A stock server that lacks Redis 8's stream commands still gets all that it can hold. */
class OlderReplicaTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void holdsTheEntriesAndCanClaimTheReleased(boolean byStream, @TempDir Path folder) {
        try (Lapse lapse = Lapse.builder().start();
                Jedis primary = new Jedis("127.0.0.1", lapse.port());
                StockRedis stock = new StockRedis(folder);
                Jedis replica = stock.connect()) {
            if (byStream) {
                follow(replica, primary, lapse);
            }
            for (String line : List.of(
                    "MULTI",
                    "XADD s 1 f v",
                    "XADD s 2 f v",
                    "XADD s IDMP p m * f v",
                    "XADD s IDMP p m * f v",
                    "XGROUP CREATE s g 0",
                    "XREADGROUP GROUP g w STREAMS s >",
                    "XNACK s g FAIL IDS 1 1",
                    "XACK s g 2",
                    "XTRIM s ACKED MAXLEN 0",
                    "XGROUP DELCONSUMER s g w",
                    "EXEC")) {
                String[] words = line.split(" ", -1);
                primary.sendCommand(
                        () -> words[0].getBytes(StandardCharsets.UTF_8), Arrays.copyOfRange(words, 1, words.length));
            }
            primary.restore("copy", 0, primary.dump("s"));
            follow(replica, primary, lapse);
            replica.replicaofNoOne();
            for (String key : List.of("s", "copy")) {
                assertThat(replica.xlen(key)).isEqualTo(2);
                assertThat(replica.xclaimJustId(
                                key, "g", "v", 3_600_000, XClaimParams.xClaimParams(), new StreamEntryID(1)))
                        .hasSize(1);
            }
        }
    }

    private static void follow(Jedis replica, Jedis primary, Lapse lapse) {
        replica.replicaof("127.0.0.1", lapse.port());
        await().until(() -> primary.waitReplicas(1, 100) == 1);
    }
}
