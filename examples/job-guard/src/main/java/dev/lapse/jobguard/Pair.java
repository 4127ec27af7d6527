package dev.lapse.jobguard;

import dev.lapse.Lapse;
import dev.lapse.host.Clock;
import redis.clients.jedis.Jedis;

/** A primary and its replica inside this JVM, with a connection to each. */
final class Pair implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final int PATIENCE_MILLIS = 60_000;

    final Jedis primary;
    final Jedis replica;

    private final Lapse primaryServer;
    private final Lapse replicaServer;

    /** The replica serves the dashboard, unless the port is 0. */
    Pair(Clock clock, String expiryMode, int dashboardPort) {
        replicaServer = settings(clock, expiryMode)
                .set("http-port", String.valueOf(dashboardPort))
                .start();
        primaryServer = settings(clock, expiryMode).start();
        primary = new Jedis(HOST, primaryServer.port(), PATIENCE_MILLIS);
        replica = new Jedis(HOST, replicaServer.port(), PATIENCE_MILLIS);
        replica.replicaof(HOST, primaryServer.port());
        awaitReplica();
    }

    void awaitReplica() {
        if (primary.waitReplicas(1, PATIENCE_MILLIS) < 1) {
            throw new IllegalStateException("the replica has not caught up");
        }
    }

    @Override
    public void close() {
        primary.close();
        replica.close();
        replicaServer.close();
        primaryServer.close();
    }

    /** Both have the same settings, so that the replica would go on with the feed if it were promoted. */
    private static Lapse.Builder settings(Clock clock, String expiryMode) {
        return Lapse.builder()
                .clock(clock)
                .set("expiry-mode", expiryMode)
                .set("counted-prefixes", Locks.PREFIX)
                .set("expiry-feed-prefixes", Locks.PREFIX)
                .set("repl-diskless-sync-delay", "0")
                .set("enable-debug-command", "local");
    }
}
