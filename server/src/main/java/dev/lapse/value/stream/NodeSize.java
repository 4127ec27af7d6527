package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import java.util.List;

/**
 * The bytes that entries take in a node of Redis's streams. Blocks end where its nodes would, because what a trim with
 * {@code ~} or {@code ACKED} removes depends on that, and a replica has to remove the same.
 */
final class NodeSize {
    /** A listpack's header and end, the node's two counts, and the zero after its fields. */
    private static final int EMPTY_BYTES = 7 + 3 * 2;

    private static final int FLAGS_BYTES = 2;

    private NodeSize() {}

    /** A node that names these fields, before its first entry. */
    static int ofHead(List<Bytes> fieldsAndValues) {
        return EMPTY_BYTES + ofNumber(fieldsAndValues.size() / 2) + ofStrings(fieldsAndValues, 0, 2);
    }

    static int ofEntry(StreamId base, StreamId id, List<Bytes> fieldsAndValues, boolean sharesFields) {
        int fields = fieldsAndValues.size() / 2;
        int body = sharesFields
                ? ofStrings(fieldsAndValues, 1, 2) + ofNumber(fields + 3L)
                : ofNumber(fields) + ofStrings(fieldsAndValues, 0, 1) + ofNumber(2L * fields + 4);
        return FLAGS_BYTES + ofNumber(id.ms() - base.ms()) + ofNumber(id.sequence() - base.sequence()) + body;
    }

    private static int ofStrings(List<Bytes> strings, int first, int step) {
        int bytes = 0;
        for (int i = first; i < strings.size(); i += step) {
            bytes += ofString(strings.get(i));
        }
        return bytes;
    }

    private static int ofString(Bytes string) {
        if (Numbers.isLong(string)) {
            return ofNumber(Numbers.parseLong(string));
        }
        int bytes = string.length() + (string.length() < 1 << 6 ? 1 : string.length() < 1 << 12 ? 2 : 5);
        return bytes + (Integer.SIZE - Integer.numberOfLeadingZeros(bytes) + 6) / 7;
    }

    private static int ofNumber(long number) {
        if (number >= 0 && number < 128) {
            return 2;
        }
        int bits = Long.SIZE + 1 - Long.numberOfLeadingZeros(number < 0 ? ~number : number);
        return bits <= 13 ? 3 : bits <= Integer.SIZE ? 2 + (bits + 7) / 8 : 10;
    }
}
