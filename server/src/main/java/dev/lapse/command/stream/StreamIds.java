package dev.lapse.command.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.resp.ErrorReply;
import dev.lapse.value.stream.StreamId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads stream ids in the forms that commands take them. */
final class StreamIds {
    /** About what an id takes while it is gathered and sent as part of an effect. */
    static final int BYTES_TO_PASS_ON = 256;

    private static final int MAX_ID_BYTES = 127;

    private StreamIds() {}

    static boolean isSymbol(Bytes word, char symbol) {
        return word.length() == 1 && word.at(0) == symbol;
    }

    /** {@code ms-sequence}, or {@code ms} for its first sequence number. */
    static StreamId exact(Bytes word) {
        return exact(word, 0);
    }

    static List<StreamId> exact(List<Bytes> words) {
        return words.stream().map(StreamIds::exact).toList();
    }

    static @Nullable StreamId exactOrNull(Bytes word) {
        return parse(word, 0);
    }

    /** As {@link #exact(Bytes)}, or {@code -} or {@code +} for the lowest or highest id. */
    static StreamId bound(Bytes word, long defaultSequence) {
        if (isSymbol(word, '-')) {
            return StreamId.MIN;
        }
        return isSymbol(word, '+') ? StreamId.MAX : exact(word, defaultSequence);
    }

    /** The first id of an interval, where {@code (} leaves the given one out. */
    static StreamId start(Bytes word) {
        if (!isExclusive(word)) {
            return bound(word, 0);
        }
        StreamId excluded = exact(word.slice(1, word.length()), 0);
        if (excluded.equals(StreamId.MAX)) {
            throw new ErrorReply("ERR invalid start ID for the interval");
        }
        return excluded.next();
    }

    /** The last id of an interval, where {@code (} leaves the given one out. */
    static StreamId end(Bytes word) {
        if (!isExclusive(word)) {
            return bound(word, StreamId.MAX.sequence());
        }
        StreamId excluded = exact(word.slice(1, word.length()), StreamId.MAX.sequence());
        if (excluded.equals(StreamId.MIN)) {
            throw new ErrorReply("ERR invalid end ID for the interval");
        }
        return excluded.previous();
    }

    /** The first id of the millisecond if the word is {@code ms-*}, otherwise null. */
    static @Nullable StreamId withOpenSequence(Bytes word) {
        int dash = word.find('-', 0);
        boolean open = dash == word.length() - 2 && word.at(dash + 1) == '*';
        return open ? exact(word.slice(0, dash)) : null;
    }

    private static boolean isExclusive(Bytes word) {
        return word.length() > 1 && word.at(0) == '(';
    }

    private static StreamId exact(Bytes word, long defaultSequence) {
        StreamId id = parse(word, defaultSequence);
        if (id == null) {
            throw new ErrorReply("ERR Invalid stream ID specified as stream command argument");
        }
        return id;
    }

    private static @Nullable StreamId parse(Bytes word, long defaultSequence) {
        if (word.length() > MAX_ID_BYTES) {
            return null;
        }
        int dash = word.find('-', 0);
        Long ms = unsigned(word, 0, dash);
        Long sequence = dash == word.length() ? Long.valueOf(defaultSequence) : unsigned(word, dash + 1, word.length());
        return ms == null || sequence == null ? null : new StreamId(ms, sequence);
    }

    /** Unlike other integers, Redis lets these have leading spaces, a plus sign and leading zeros. */
    private static @Nullable Long unsigned(Bytes word, int from, int to) {
        int first = from;
        while (first < to && word.at(first) == ' ') {
            first++;
        }
        if (first < to && word.at(first) == '+') {
            first++;
        }
        long value = 0;
        for (int at = first; at < to; at++) {
            int digit = word.at(at) - '0';
            long largestBeforeDigit = ((-1L - digit) >>> 1) / 5;
            if (digit < 0 || digit > 9 || Long.compareUnsigned(value, largestBeforeDigit) > 0) {
                return null;
            }
            value = value * 10 + digit;
        }
        return first == to ? null : value;
    }
}
