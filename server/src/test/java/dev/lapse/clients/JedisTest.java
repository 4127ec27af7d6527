package dev.lapse.clients;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.params.SetParams;

/** {@code RedisClient} speaks RESP3, and a plain {@code Jedis} RESP2. */
class JedisTest {
    private static final String RELEASE =
            "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0";

    @AutoClose
    private final Lapse server = Lapse.start();

    @AutoClose
    private final RedisClient client = RedisClient.create("127.0.0.1", server.port());

    @AutoClose
    private final Jedis plain = new Jedis("127.0.0.1", server.port(), 30_000);

    @Test
    void onlyItsOwnerReleasesALock() {
        SetParams lease = SetParams.setParams().nx().px(600_000);
        assertThat(client.set("lock", "first", lease)).isEqualTo("OK");
        assertThat(plain.set("lock", "second", lease)).isNull();

        assertThat(plain.eval(RELEASE, 1, "lock", "second")).isEqualTo(0L);
        assertThat(plain.eval(RELEASE, 1, "lock", "first")).isEqualTo(1L);
        assertThat(client.exists("lock")).isFalse();
    }

    @Test
    void pipelinedJobsWakeAWorker() {
        CompletableFuture<List<String>> taken = CompletableFuture.supplyAsync(() -> client.blpop(0, "jobs"));
        await().until(() -> plain.info("clients").contains("blocked_clients:1"));

        try (AbstractPipeline pipeline = client.pipelined()) {
            for (int job = 0; job < 1000; job++) {
                pipeline.rpush("jobs", "job " + job);
            }
        }

        assertThat(taken.join()).containsExactly("jobs", "job 0");
        assertThat(client.llen("jobs")).isEqualTo(999);
    }

    @Test
    void aTransactionYieldsToAnotherWriter() {
        plain.watch("stock");
        client.hset("stock", "pens", "3");

        Transaction transaction = plain.multi();
        transaction.hincrBy("stock", "pens", -1);

        assertThat(transaction.exec()).isNull();
        assertThat(client.hgetAll("stock")).containsEntry("pens", "3");
    }
}
