package dev.lapse;

import dev.lapse.host.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A server's clock, for the code under test. */
final class ClockView extends java.time.Clock {
    private final Clock clock;
    private final ZoneId zone;

    ClockView(Clock clock, ZoneId zone) {
        this.clock = clock;
        this.zone = Objects.requireNonNull(zone, "zone");
    }

    @Override
    public Instant instant() {
        return Instant.EPOCH.plus(clock.micros(), ChronoUnit.MICROS);
    }

    @Override
    public ZoneId getZone() {
        return zone;
    }

    @Override
    public java.time.Clock withZone(ZoneId other) {
        return new ClockView(clock, other);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ClockView that && clock.equals(that.clock) && zone.equals(that.zone);
    }

    @Override
    public int hashCode() {
        return Objects.hash(clock, zone);
    }

    @Override
    public String toString() {
        return "Lapse's clock at " + instant().atZone(zone);
    }
}
