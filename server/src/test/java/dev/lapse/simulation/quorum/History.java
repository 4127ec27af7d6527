package dev.lapse.simulation.quorum;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.lapse.testing.World;
import java.util.ArrayList;
import java.util.List;

/** The events of a run, in their true order and with their true times. */
final class History {
    /** Events of the same millisecond differ in their number. */
    record Moment(int number, long millis) {
        static final Moment NEVER = new Moment(Integer.MAX_VALUE, Long.MAX_VALUE);

        boolean isBefore(Moment other) {
            return number < other.number;
        }

        @Override
        public String toString() {
            return equals(NEVER) ? "never" : "#" + number + " at " + millis + " ms";
        }
    }

    private final World world;
    private final List<String> lines = new ArrayList<>();

    History(World world) {
        this.world = world;
    }

    Moment note(String event) {
        Moment now = new Moment(lines.size(), millis());
        lines.add(now + ": " + event);
        return now;
    }

    long millis() {
        return NANOSECONDS.toMillis(world.elapsedNanos());
    }

    List<String> lines() {
        return lines;
    }
}
