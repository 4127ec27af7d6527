package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

/** A quorum's times, in milliseconds. They depend on each other. */
final class Timing {
    static final int TICK = 50;
    static final int HEARTBEAT = 110;

    /** For so long after it sent a message that a majority took, a leader is sure that nobody else leads. */
    static final int LEASE = 340;

    /** For so long after such a message, a follower votes for nobody. The margin is for clocks that run unevenly. */
    static final int PROMISE = 400;

    /** Ratis looks once in each timeout, so it notices a silent leader within two. */
    static final int ELECTION_MIN = 450;

    static final int ELECTION_MAX = 650;

    /** A candidate cannot follow another while it waits for an answer, so it does not wait long for a silent member. */
    static final int PRE_VOTE = 300;

    /** How often each member greets the others, and how long it waits for the answer. */
    static final int GREETING = 250;

    static final int ANSWER = 1000;

    private Timing() {}

    static long nanos(long millis) {
        return MILLISECONDS.toNanos(millis);
    }

    static long millisSince(long nanoTime) {
        return NANOSECONDS.toMillis(System.nanoTime() - nanoTime);
    }
}
