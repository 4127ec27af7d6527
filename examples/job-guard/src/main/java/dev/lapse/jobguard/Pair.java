package dev.lapse.jobguard;

import dev.lapse.Lapse;
import dev.lapse.LapseGroup;
import java.time.Duration;
import redis.clients.jedis.Jedis;

/** A primary and its replica inside this JVM, with a connection to each. */
final class Pair implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 60_000;

    final Jedis primary;
    final Jedis replica;

    private final LapseGroup group;

    /** The replica serves the dashboard, unless the port is 0. */
    Pair(Lapse.Mode mode, int dashboardPort) {
        group = Lapse.builder()
                .mode(mode)
                .set("counted-prefixes", Locks.PREFIX)
                .set("expiry-feed-prefixes", Locks.PREFIX)
                .set("enable-debug-command", "local")
                .startGroup(0);
        try {
            group.addReplica(settings -> settings.set("http-port", String.valueOf(dashboardPort)));
        } catch (RuntimeException e) {
            group.close();
            throw e;
        }
        primary = new Jedis(group.primary().uri(), PATIENCE_MILLIS);
        replica = new Jedis(group.replica().uri(), PATIENCE_MILLIS);
    }

    void awaitReplica() {
        group.awaitReplicas();
    }

    void advanceClock(Duration time) {
        group.advanceClock(time);
    }

    @Override
    public void close() {
        primary.close();
        replica.close();
        group.close();
    }
}
