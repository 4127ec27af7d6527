package dev.lapse.jobguard;

import dev.lapse.Lapse;
import dev.lapse.LapseGroup;
import redis.clients.jedis.Jedis;

/** A primary and its replica inside this JVM that expire keys as Redis 3.0 does, with a connection to each. */
final class OldRedis implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 60_000;

    final LapseGroup group = Lapse.builder().mode(Lapse.Mode.REDIS_3_0).startGroup(1);
    final Jedis primary = new Jedis(group.primary().uri(), PATIENCE_MILLIS);
    final Jedis replica = new Jedis(group.replica().uri(), PATIENCE_MILLIS);

    @Override
    public void close() {
        primary.close();
        replica.close();
        group.close();
    }
}
