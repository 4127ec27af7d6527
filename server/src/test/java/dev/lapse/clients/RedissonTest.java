package dev.lapse.clients;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import redis.clients.jedis.Jedis;

class RedissonTest {
    private static final long OTHER_THREAD = -2;

    @AutoClose
    private static final Lapse SERVER = Lapse.start();

    @AutoClose("shutdown")
    private static final RedissonClient REDISSON = connect();

    @AutoClose
    private final Jedis observer = new Jedis("127.0.0.1", SERVER.port(), 30_000);

    @Test
    void theWatchdogRenewsALockAndUnlockingHandsItOn() throws Exception {
        RLock lock = REDISSON.getLock("report");
        assertThat(lock.tryLock()).isTrue();
        long firstDeadline = observer.pexpireTime("report");
        Future<Void> waiter = lock.lockAsync(OTHER_THREAD);

        await("a renewal").until(() -> observer.pexpireTime("report") > firstDeadline);
        assertThat(lock.isHeldByCurrentThread()).isTrue();
        await("the waiter to subscribe").until(() -> !observer.pubsubChannels().isEmpty());

        lock.unlock();
        waiter.get();
        assertThat(lock.isHeldByThread(OTHER_THREAD)).isTrue();
        lock.unlockAsync(OTHER_THREAD).get();
    }

    @Test
    void aRateLimiterStopsAtItsRate() {
        RRateLimiter limiter = REDISSON.getRateLimiter("api");
        limiter.trySetRate(RateType.OVERALL, 5, Duration.ofHours(1));

        assertThat(limiter.tryAcquire(3)).isTrue();
        assertThat(limiter.tryAcquire(3)).isFalse();
        assertThat(limiter.availablePermits()).isEqualTo(2);
    }

    private static RedissonClient connect() {
        Config config = new Config().setCodec(StringCodec.INSTANCE).setLockWatchdogTimeout(6_000);
        config.useSingleServer()
                .setAddress("redis://127.0.0.1:" + SERVER.port())
                .setTimeout(30_000)
                .setConnectionMinimumIdleSize(1);
        return Redisson.create(config);
    }
}
