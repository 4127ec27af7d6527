package dev.lapse.keyspace;

import dev.lapse.host.Clock;

/** The time that deadlines are judged by. On a replica it is the primary's, as nearly as that can be known. */
public interface Timeline {
    long micros();

    default long millis() {
        return micros() / 1000;
    }

    /** The latest that it can be at the primary. */
    default long latestMillis() {
        return millis();
    }

    static Timeline of(Clock clock) {
        return new Timeline() {
            @Override
            public long micros() {
                return clock.micros();
            }

            @Override
            public long millis() {
                return clock.millis();
            }
        };
    }
}
