package dev.lapse.script;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lapse.Lapse;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisBusyException;

class RunawayScriptTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void closingTheServerEndsAScriptThatCannotBeKilledAndKeepsNoneOfIt(@TempDir Path folder) {
        Lapse.Builder builder = Lapse.builder()
                .set("dir", folder.toString())
                .set("appendonly", "yes")
                .set("busy-reply-threshold", "1");
        Lapse first = builder.start();
        try (Jedis caller = connect(first);
                Jedis other = connect(first)) {
            caller.set("before", "1");
            CompletableFuture<Throwable> run = CompletableFuture.supplyAsync(
                    () -> catchThrowable(() -> caller.eval("redis.call('set', 'half', 1) while true do end")));
            await().until(() -> catchThrowable(other::ping) instanceof JedisBusyException);
            first.close();
            assertThat(run.join()).isNotNull();
        }

        try (Lapse server = builder.start();
                Jedis client = connect(server)) {
            assertThat(client.keys("*")).containsExactly("before");
        }
    }

    private static Jedis connect(Lapse server) {
        return new Jedis("127.0.0.1", server.port(), 30_000);
    }
}
