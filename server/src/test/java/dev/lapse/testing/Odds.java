package dev.lapse.testing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;

/** How a {@link ConsensusModel} uses the freedom that its interface leaves. At first nothing is lost, and little is late. */
public final class Odds {
    public enum Mishap {
        /** An offer fails while its leader goes on, so the entries around it are committed without it. */
        LOST_ENTRY,
        /** A leader that nobody named inherits some of the last one's uncommitted entries, and commits them. */
        INHERITED_ENTRIES,
        /** A member that leads again commits what it offered in an earlier term, after the entries of the terms between. */
        STRAY_ENTRIES,
        /** {@code committed} returns null for as long as {@link Delay#ENTRY_READ}. */
        UNREAD_ENTRY,
        FAILED_READ_INDEX,
        /** A member starts with a lower commit index than it had. */
        FORGOTTEN_COMMITS,
        /** A follower is sent a snapshot although it has the entries. */
        NEEDLESS_SNAPSHOT,
        /** The log moves on between two calls in one turn of the engine, as its own threads would. */
        PROGRESS_IN_A_TURN
    }

    public enum Delay {
        COMMIT(0),
        /** Until a member hears of a commit or of a new leader. */
        NEWS(0),
        READ_INDEX(0),
        ENTRY_READ(100),
        KEEPING_SNAPSHOT(0),
        /** From the loss of a leader until the next. */
        ELECTION(1000),
        /** Until a member that is cut off stops believing in its leader, which may be itself. */
        DOUBT(1000);

        private final int usualMillis;

        Delay(int usualMillis) {
            this.usualMillis = usualMillis;
        }
    }

    private record Range(long leastMillis, long mostMillis) {}

    private final RandomGenerator random;
    private final Map<Mishap, Double> chances = new EnumMap<>(Mishap.class);
    private final Set<Mishap> ordered = EnumSet.noneOf(Mishap.class);
    private final Map<Delay, Range> delays = new EnumMap<>(Delay.class);

    Odds(RandomGenerator random) {
        this.random = random;
    }

    /** Has it happen at the next opportunity. */
    public Odds once(Mishap mishap) {
        ordered.add(mishap);
        return this;
    }

    public Odds chance(Mishap mishap, double probability) {
        chances.put(mishap, probability);
        return this;
    }

    /** For the waits that begin from now on. */
    public Odds delay(Delay delay, long millis) {
        return delay(delay, millis, millis);
    }

    public Odds delay(Delay delay, long leastMillis, long mostMillis) {
        delays.put(delay, new Range(leastMillis, mostMillis));
        return this;
    }

    public void reset() {
        chances.clear();
        ordered.clear();
        delays.clear();
    }

    boolean happens(Mishap mishap) {
        return ordered.remove(mishap) || (chances.containsKey(mishap) && random.nextDouble() < chances.get(mishap));
    }

    long nanosOf(Delay delay) {
        Range range = delays.get(delay);
        return MILLISECONDS.toNanos(range == null ? delay.usualMillis : between(range.leastMillis, range.mostMillis));
    }

    /** Both ends included. */
    long between(long least, long most) {
        return random.nextLong(least, most + 1);
    }
}
