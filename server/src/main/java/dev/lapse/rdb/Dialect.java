package dev.lapse.rdb;

import dev.lapse.value.Deadlines;
import dev.lapse.value.Value;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.stream.StreamValue;

/** The forms in which data is written. No server but Lapse reads them all. */
public enum Dialect {
    /** What Redis 7.0 and every Valkey load. It has no place for the deadlines of hash fields, and leaves them out. */
    PORTABLE(10),
    /** With field deadlines as they are. Redis 7.4 loads it, unless Valkey has set one beyond the year 10889. */
    FIELD_DEADLINES(12),
    /** The same, with such a deadline brought forward to that year. */
    REDIS_7_4(12),
    /** With a stream's released entries and message history in Redis's own layout. */
    REDIS_8_8(14),
    VALKEY_9(80);

    final int version;

    Dialect(int version) {
        this.version = version;
    }

    /** The oldest that holds all of the value. */
    public static Dialect of(Value value) {
        if (value instanceof HashValue hash && hash.firstDeadline() != Deadlines.NEVER) {
            return FIELD_DEADLINES;
        }
        return value instanceof StreamValue stream && stream.hasHistoryOrReleases() ? REDIS_8_8 : PORTABLE;
    }

    String header() {
        // Every version has two digits. String.format would load its locale data while clients wait.
        return (Format.isValkey(version) ? "VALKEY0" : "REDIS00") + version;
    }
}
