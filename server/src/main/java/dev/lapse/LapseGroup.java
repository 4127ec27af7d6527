package dev.lapse;

import dev.lapse.host.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A primary and its replicas inside this JVM, with a clock and replication links that a test controls.
 *
 * <pre>{@code
 * try (LapseGroup group = Lapse.builder().startGroup(2)) {
 *     group.cutReplication();
 *     group.advanceClock(Duration.ofSeconds(30));
 *     group.promote(group.replica());
 * }
 * }</pre>
 *
 * <p>Each method returns once its effect can be seen, so a test never sleeps. One that has waited 30 seconds throws
 * {@link IllegalStateException}. Those that take replicas act on all of them when given none. Any thread may call any
 * method. Closing one of the servers takes it out of service and leaves the rest running.
 */
public final class LapseGroup implements AutoCloseable {
    private static final long POLL_NANOS = 200_000;

    private final ShiftedClock clock = new ShiftedClock(Clock.SYSTEM);
    private final List<Follower> followers = new ArrayList<>();
    private final List<String> arguments;
    private Lapse primary;

    private LapseGroup(List<String> arguments) {
        this.arguments = arguments;
        primary = new Lapse(arguments, clock, this);
    }

    static LapseGroup start(List<String> arguments, int replicas) {
        if (replicas < 0) {
            throw new IllegalArgumentException("the number of replicas cannot be negative: " + replicas);
        }
        LapseGroup group = new LapseGroup(arguments);
        try {
            for (int i = 0; i < replicas; i++) {
                group.addReplica(settings -> {});
            }
            return group;
        } catch (RuntimeException e) {
            group.close();
            throw e;
        }
    }

    /** The present primary, which {@link #promote} changes. */
    public synchronized Lapse primary() {
        return primary;
    }

    /** The first of {@link #replicas()}. */
    public synchronized Lapse replica() {
        requireReplicas();
        return followers.get(0).server;
    }

    /** The present replicas, in the order in which they became one. */
    public synchronized List<Lapse> replicas() {
        return followers.stream().map(follower -> follower.server).toList();
    }

    /**
     * Starts another replica, with changes to the group's settings, and returns it once it is in sync. This is the way
     * to give one a port, a folder or a mode of its own.
     */
    public synchronized Lapse addReplica(Consumer<Lapse.Builder> changes) {
        Lapse.Builder settings = new Lapse.Builder(arguments).port(0);
        changes.accept(settings);
        Lapse replica = new Lapse(settings.arguments, clock, this);
        attach(replica);
        awaitReplicas();
        return replica;
    }

    /**
     * Lets this much time pass at once on every server, whose clocks then run on from there unless they are frozen.
     *
     * <p>When it returns, the keys that were due have expired, their events are sent, and every replica whose link is
     * open has applied that. In the Redis modes the primary has sampled once, which may leave ghosts among many keys.
     * The timeouts of blocked clients and of {@code CLIENT PAUSE} are that much nearer. Those that look for dead peers
     * and idle clients are not, so nobody is dropped.
     */
    public synchronized void advanceClock(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("the clock cannot advance by a negative time: " + time);
        }
        // A replica that is still to apply a write would take it for one that arrived late.
        settle();
        // A key lives through the millisecond of its deadline, which the call itself may be too quick to pass.
        clock.shift(time.isZero() || clock.isFrozen() ? time : time.plusMillis(1));
        for (Lapse server : runningServers()) {
            server.thread.tell(node -> node.engine().catchUp(time.toMillis()));
        }
        settle();
    }

    /**
     * Stops every server's clock, so that it moves only with {@link #advanceClock}, and by exactly that much. As in
     * Redis, a key lives through the millisecond of its deadline: one of 30 seconds is gone after 30,001 ms. The timeouts
     * of blocked clients still run in real time too.
     */
    public synchronized void freezeClock() {
        clock.freeze();
        advanceClock(Duration.ZERO);
    }

    /** Lets the clocks run on from where they stand. */
    public synchronized void unfreezeClock() {
        clock.unfreeze();
    }

    /** The time that the servers share, in UTC, to give to the code under test. It leaves out any one server's skew. */
    public java.time.Clock clock() {
        return new ClockView(clock, ZoneOffset.UTC);
    }

    /** Lets the replicas catch up, and then stalls their links. They still report the link as up, and lose nothing. */
    public synchronized void holdReplication(Lapse... replicas) {
        List<Follower> chosen = followersOf(replicas);
        settle();
        chosen.forEach(Follower::hold);
    }

    /** Lets the replicas catch up, and then breaks their links and keeps them from reconnecting. */
    public synchronized void cutReplication(Lapse... replicas) {
        List<Follower> chosen = followersOf(replicas);
        settle();
        chosen.forEach(Follower::cut);
        chosen.forEach(follower -> await(() -> !follower.isLinkUp(), follower.server + " to notice the cut"));
    }

    /** Ends a hold or a cut, and lets the replicas catch up. */
    public synchronized void releaseReplication(Lapse... replicas) {
        followersOf(replicas).forEach(Follower::release);
        settle();
    }

    /** Makes the links take this long, in real time, in each direction. Zero ends it. */
    public synchronized void delayReplication(Duration oneWay, Lapse... replicas) {
        followersOf(replicas).forEach(follower -> follower.delay(oneWay));
    }

    /** Waits until every replica whose link is neither held nor cut has applied all that the primary has done. */
    public synchronized void awaitReplicas() {
        if (!primary.isRunning()) {
            throw new IllegalStateException("the primary has stopped; promote a replica first");
        }
        settle();
    }

    /**
     * Makes a replica the primary. The other servers, the former primary among them if it still runs, follow it over
     * new links that are open. What a hold or a cut has kept from the new primary is lost, as in a real failover.
     */
    public synchronized void promote(Lapse replica) {
        followerOf(replica);
        settle();
        List<Lapse> others = new ArrayList<>(runningServers());
        others.remove(replica);
        replica.thread.tell(node -> node.replication().promote());
        followers.forEach(Follower::close);
        followers.clear();
        primary = replica;
        others.forEach(this::attach);
        advanceClock(Duration.ZERO);
    }

    /** Closes every server and link. */
    @Override
    public synchronized void close() {
        // Each is closed even if one before it reports the fault that stopped it.
        closeFrom(0);
    }

    private void closeFrom(int index) {
        if (index == followers.size()) {
            primary.close();
            return;
        }
        try (Follower follower = followers.get(index)) {
            follower.server.close();
        } finally {
            closeFrom(index + 1);
        }
    }

    private void attach(Lapse server) {
        Follower follower = new Follower(server, primary);
        followers.add(follower);
        follower.follow();
    }

    private void settle() {
        if (followers.isEmpty() || !primary.isRunning()) {
            return;
        }
        Follower.Position goal = primary.thread.ask(node -> Follower.Position.of(node, clock));
        for (Follower follower : followers) {
            if (follower.canCatchUp()) {
                await(
                        () -> follower.hasReached(goal, clock) && isOnlineAtPrimary(follower.server),
                        follower.server + " to catch up with its primary; its log says why it has not");
            }
        }
    }

    /** Until then {@code WAIT} and {@code min-replicas-to-write} do not count it. */
    private boolean isOnlineAtPrimary(Lapse replica) {
        return primary.thread.ask(node -> node.replication().status().replicas().stream()
                .anyMatch(known -> known.online() && known.address().port() == replica.port()));
    }

    private List<Lapse> runningServers() {
        return Stream.concat(replicas().stream(), Stream.of(primary))
                .filter(Lapse::isRunning)
                .toList();
    }

    private List<Follower> followersOf(Lapse... replicas) {
        requireReplicas();
        return replicas.length == 0
                ? List.copyOf(followers)
                : Stream.of(replicas).map(this::followerOf).toList();
    }

    private void requireReplicas() {
        if (followers.isEmpty()) {
            throw new IllegalStateException("this group has no replica");
        }
    }

    private Follower followerOf(Lapse replica) {
        return followers.stream()
                .filter(follower -> follower.server.equals(replica))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(replica + " is not a replica in this group"));
    }

    private static void await(BooleanSupplier condition, String what) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos) >= ServerThread.PATIENCE_SECONDS) {
                throw new IllegalStateException("waited " + ServerThread.PATIENCE_SECONDS + " seconds for " + what);
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }
}
