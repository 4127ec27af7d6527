package dev.lapse;

import dev.lapse.config.ConfigException;
import dev.lapse.config.ExpiryMode;
import dev.lapse.host.Clock;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A server inside this JVM.
 *
 * <pre>{@code
 * try (Lapse server = Lapse.start();
 *         Jedis client = new Jedis(server.uri())) {
 *     client.set("lock", "owner", SetParams.setParams().ex(30));
 *     server.advanceClock(Duration.ofSeconds(30));
 *     assert client.get("lock") == null;
 * }
 * }</pre>
 *
 * <p>It keeps its data on the heap, never exits the JVM or keeps it alive, and logs through SLF4J. A JVM may have any
 * number of them, and any thread may call any method. This class and {@link LapseGroup} are the whole API: the other
 * public classes of the artifact are internal.
 */
public final class Lapse implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    /** How a server treats keys that are past their deadline and still stored: the setting {@code expiry-mode}. */
    public enum Mode {
        /** No server counts or serves them, and the primary removes them on time. */
        EXACT,
        /** Every server counts them until the primary's sampling finds them. */
        REDIS_7_4,
        /** As {@link #REDIS_7_4}, and a replica also serves them. */
        REDIS_3_0;

        /** As the setting spells it, such as {@code redis-7.4}. */
        @Override
        public String toString() {
            return ExpiryMode.valueOf(name()).toString();
        }
    }

    final ServerThread thread;

    /** This server's skew, on top of the time that it shares with its group. */
    private final ShiftedClock clock;

    private final LapseGroup group;

    Lapse(List<String> arguments, Clock shared, LapseGroup group) {
        this.clock = new ShiftedClock(shared);
        this.group = group;
        try {
            this.thread = ServerThread.embedded(clock, arguments);
        } catch (ConfigException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Starts a server on a free loopback port that keeps its data in memory. */
    public static Lapse start() {
        return builder().start();
    }

    /** Begins with the settings of {@link #start()}. */
    public static Builder builder() {
        return new Builder(List.of());
    }

    /** The settings of a server, of which a later one wins. One builder can start any number of servers. */
    public static final class Builder {
        final List<String> arguments;

        Builder(List<String> arguments) {
            this.arguments = new ArrayList<>(arguments);
        }

        /**
         * Sets a directive, spelled as in {@code redis.conf}. The server touches no file unless {@code dir}, {@code
         * appendonly} or {@code save} is set.
         */
        public Builder set(String directive, String... values) {
            arguments.add("--" + directive);
            Collections.addAll(arguments, values);
            return this;
        }

        /** Listens on this port in place of a free one. In a group it is the first primary's. */
        public Builder port(int port) {
            return set("port", String.valueOf(port));
        }

        /** Chooses between Lapse's own expiry, which is the default, and that of a Redis version. */
        public Builder mode(Mode mode) {
            return set("expiry-mode", mode.toString());
        }

        /**
         * Starts a server, and returns once it is ready.
         *
         * @throws IllegalArgumentException if a setting is wrong, or names a port or files that cannot be used
         */
        public Lapse start() {
            return startGroup(0).primary();
        }

        /** Starts a primary and this many replicas with the same settings, and returns once they are in sync. */
        public LapseGroup startGroup(int replicas) {
            return LapseGroup.start(List.copyOf(arguments), replicas);
        }
    }

    /** The loopback address, which the server listens on unless {@code bind} says otherwise. */
    public String host() {
        return LOOPBACK;
    }

    /** The port that the server started on. */
    public int port() {
        return thread.port();
    }

    /** Such as {@code redis://127.0.0.1:40123}, without credentials. */
    public URI uri() {
        return URI.create("redis://" + host() + ":" + port());
    }

    /** What the clock of this server's machine would say: its group's time, plus its skew. */
    public Instant now() {
        return clock().instant();
    }

    /** The clock behind {@link #now()}, in UTC, to give to the code under test. */
    public java.time.Clock clock() {
        return new ClockView(clock, ZoneOffset.UTC);
    }

    /** Stops the clock of this server and its group: see {@link LapseGroup#freezeClock}. */
    public void freezeClock() {
        thread.requireRunning();
        group.freezeClock();
    }

    /** Lets the clock of this server and its group run on from where it stands. */
    public void unfreezeClock() {
        thread.requireRunning();
        group.unfreezeClock();
    }

    /** Lets this much time pass at once, for this server and its group: see {@link LapseGroup#advanceClock}. */
    public void advanceClock(Duration time) {
        thread.requireRunning();
        group.advanceClock(time);
    }

    /**
     * Sets this server's clock this far ahead of its group's, or behind it if negative. Zero puts it right again. When
     * this returns, every replica that keeps its primary's time and has an open link has made up for it.
     */
    public void skewClock(Duration ahead) {
        clock.setShift(ahead);
        advanceClock(Duration.ZERO);
    }

    /** Stops removing dead keys in the background, so they stay as ghosts until a command on the primary finds them. */
    public void pauseExpiry() {
        thread.tell(node -> node.engine().keyspace().setSweeping(false));
    }

    /** Ends {@link #pauseExpiry()}, and removes the ghosts as moving the clock would. */
    public void resumeExpiry() {
        thread.tell(node -> node.engine().keyspace().setSweeping(true));
        advanceClock(Duration.ZERO);
    }

    /** False once it is closed, or a client has sent {@code SHUTDOWN}. */
    public boolean isRunning() {
        return thread.isRunning();
    }

    /**
     * Stops as {@code SHUTDOWN NOW FORCE} does, and returns once its threads, sockets and files are gone. A second call
     * does nothing.
     */
    @Override
    public void close() {
        thread.close();
    }

    @Override
    public String toString() {
        return "Lapse at " + host() + ":" + port();
    }
}
