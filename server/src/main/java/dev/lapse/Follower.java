package dev.lapse;

import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.embed.Link;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.host.Clock;
import dev.lapse.replication.ReplicationStatus;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A replica in a {@link LapseGroup}, with the relay through which it reaches its primary. The group's lock guards it. */
final class Follower implements AutoCloseable {
    /** A replica's estimate of the primary's time is behind by up to a round trip. */
    private static final Duration CLOCK_TOLERANCE = Duration.ofMillis(50);

    private enum Flow {
        OPEN,
        HELD,
        CUT
    }

    /** How far a node has come in the replication stream, and how far the time that it keeps is from the group's. */
    record Position(long offset, long aheadMicros) {
        static Position of(Node node, Clock shared) {
            return new Position(
                    node.replication().status().offset(),
                    node.engine().keyspace().timeline().micros() - shared.micros());
        }
    }

    final Lapse server;
    private final Link link;
    private final PrimaryAddress relay;
    private Flow flow = Flow.OPEN;
    private Duration delay = Duration.ZERO;

    Follower(Lapse server, Lapse primary) {
        this.server = server;
        this.link = Link.to(new InetSocketAddress(primary.host(), primary.port()));
        this.relay = new PrimaryAddress(Lapse.LOOPBACK, link.port());
    }

    void follow() {
        server.thread.tell(node -> {
            Config config = node.engine().config();
            if (config.get(ReplicationSettings.MASTERAUTH).length() == 0) {
                config.set(ReplicationSettings.MASTERAUTH, config.get(AccessSettings.REQUIREPASS));
            }
            node.replication().follow(relay);
        });
    }

    void hold() {
        link.hold();
        flow = flow == Flow.CUT ? flow : Flow.HELD;
    }

    void cut() {
        link.cut();
        flow = Flow.CUT;
    }

    void release() {
        link.release();
        // Left to itself, it would wait up to a second before it tried again.
        if (flow == Flow.CUT && isFollowing()) {
            follow();
        }
        flow = Flow.OPEN;
    }

    void delay(Duration oneWay) {
        link.delay(oneWay);
        delay = oneWay;
    }

    boolean canCatchUp() {
        return flow == Flow.OPEN && isFollowing();
    }

    boolean isLinkUp() {
        return server.isRunning()
                && server.thread.ask(node -> isUp(node.replication().status()));
    }

    boolean hasReached(Position primary, Clock shared) {
        long toleranceMicros =
                shared.isFrozen() ? 0 : TimeUnit.MICROSECONDS.convert(CLOCK_TOLERANCE.plus(delay.multipliedBy(2)));
        return server.thread.ask(node -> {
            ReplicationStatus status = node.replication().status();
            Position own = Position.of(node, shared);
            boolean onTime = !status.clockSource().equals("primary")
                    || Math.abs(own.aheadMicros() - primary.aheadMicros()) <= toleranceMicros;
            // A delay can keep it stale for good.
            boolean serves = node.engine().obstacles().errorOf(Obstacle.STALE) == null || !delay.isZero();
            return isUp(status) && own.offset() >= primary.offset() && onTime && serves;
        });
    }

    /** Closes the relay, and leaves the server running. */
    @Override
    public void close() {
        link.close();
    }

    /** A test may have closed it, or sent it a {@code REPLICAOF} of its own. */
    private boolean isFollowing() {
        return server.isRunning()
                && server.thread.ask(node -> {
                    ReplicationStatus.Link upstream =
                            node.replication().status().link();
                    return upstream != null && relay.isSameAs(upstream.primary());
                });
    }

    private boolean isUp(ReplicationStatus status) {
        ReplicationStatus.Link upstream = status.link();
        return upstream != null && upstream.up() && relay.isSameAs(upstream.primary());
    }
}
