package dev.lapse.value.stream;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;

/** The place of an entry in a stream. Both parts are unsigned. */
public record StreamId(long ms, long sequence) implements Comparable<StreamId> {
    public static final StreamId MIN = new StreamId(0, 0);
    public static final StreamId MAX = new StreamId(-1, -1);

    /** The id just after this one. {@link #MAX} has none, and wraps round. */
    public StreamId next() {
        return new StreamId(sequence == -1 ? ms + 1 : ms, sequence + 1);
    }

    /** The id just before this one. {@link #MIN} has none, and wraps round. */
    public StreamId previous() {
        return new StreamId(sequence == 0 ? ms - 1 : ms, sequence - 1);
    }

    public boolean isAfter(StreamId that) {
        return compareTo(that) > 0;
    }

    public boolean isBefore(StreamId that) {
        return compareTo(that) < 0;
    }

    @Override
    public int compareTo(StreamId that) {
        return ms != that.ms ? Long.compareUnsigned(ms, that.ms) : Long.compareUnsigned(sequence, that.sequence);
    }

    public Bytes toBytes() {
        if (ms < 0 || sequence < 0) {
            return Bytes.of(toString());
        }
        return new Buffer(24).putDecimal(ms).put('-').putDecimal(sequence).view();
    }

    @Override
    public String toString() {
        return Long.toUnsignedString(ms) + "-" + Long.toUnsignedString(sequence);
    }
}
