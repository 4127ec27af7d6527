package dev.lapse.cli.audit;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import org.jspecify.annotations.Nullable;

/** A server under audit: two readings of its {@code INFO} a little apart, and its clock. */
final class Node {
    private static final int CLOCK_SAMPLES = 5;
    private static final long SKEW_TOLERANCE_MICROS = 100_000;

    /** How far a clock is ahead of another, give or take the error. */
    record ClockOffset(long micros, long errorMicros) {}

    final Address address;
    Info earlier;
    Info later;

    /** The node that this one replicates, if that is known. */
    @Nullable
    Node upstream;

    /** Against this machine's monotonic clock, so only differences between nodes mean anything. */
    @Nullable
    ClockOffset clock;

    private Node(Address address, Info info) {
        this.address = address;
        this.earlier = info;
        this.later = info;
    }

    static Node reach(Address address) {
        try (Wire wire = Wire.open(address)) {
            return new Node(address, wire.info());
        }
    }

    /** The server read its clock at some point in a round trip, so the shortest trip says the most. */
    static ClockOffset readClock(Wire wire) {
        ClockOffset best = new ClockOffset(0, Long.MAX_VALUE);
        for (int i = 0; i < CLOCK_SAMPLES; i++) {
            long sentMicros = System.nanoTime() / 1000;
            long serverMicros = wire.timeMicros();
            long halfTripMicros = (System.nanoTime() / 1000 - sentMicros) / 2;
            if (halfTripMicros < best.errorMicros()) {
                best = new ClockOffset(serverMicros - sentMicros - halfTripMicros, halfTripMicros);
            }
        }
        return best;
    }

    boolean isReplica() {
        return later.isReplica();
    }

    boolean isSameServerAs(Node other) {
        return earlier.text("run_id").equals(other.earlier.text("run_id"));
    }

    boolean isWritableReplica() {
        return isReplica() && later.text("slave_read_only").equals("0");
    }

    /** How much of what its upstream had written at the earlier reading this replica still lacked at the later one. */
    long overdueBytes() {
        return upstream == null ? 0 : Math.max(0, upstream.earlier.number("master_repl_offset") - later.offset());
    }

    /** Zero unless the clocks differ by more than the tolerance beyond all doubt. Positive if this one is ahead. */
    long skewMillis() {
        ClockOffset theirs = upstream == null ? null : upstream.clock;
        if (clock == null || theirs == null) {
            return 0;
        }
        long micros = clock.micros() - theirs.micros();
        long certainMicros = Math.abs(micros) - clock.errorMicros() - theirs.errorMicros();
        return certainMicros > SKEW_TOLERANCE_MICROS ? Math.round(micros / 1000.0) : 0;
    }

    /** Whether this replica's keys, live and dead, can stand for its upstream's. */
    boolean mirrorsUpstream() {
        return later.isLinkUp() && overdueBytes() == 0 && !isWritableReplica() && skewMillis() == 0;
    }

    long keysExpiredBetweenReadings() {
        return later.number("expired_keys") - earlier.number("expired_keys");
    }
}
