package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A run of consecutive stream entries in one array.
 *
 * <pre>
 * block: field count, names of the first entry's fields, gap left by trimming, entries
 * entry: milliseconds after the base id, sequence, body length and a flag, body
 * body:  the values alone if the flag says that the fields are the block's, otherwise fields and values
 * </pre>
 *
 * Numbers are unsigned varints, and strings are {@link Element}s. Entries of one stream nearly always share their
 * fields, so an entry costs its values and about four bytes.
 */
final class StreamBlock {
    /** The block, its array's header, its base id and its node in the stream's tree. */
    private static final int OBJECT_BYTES = 128;

    private final StreamId base;
    private byte[] array = new byte[0];
    private int start;
    private int end;
    private int size;
    private int added;

    /** Starts a block for this entry, which the caller then appends. */
    StreamBlock(StreamId base, List<Bytes> fieldsAndValues) {
        this.base = base;
        int fields = fieldsAndValues.size() / 2;
        reserve(numberBytes(fields) + stringBytes(fieldsAndValues, 0, 2));
        putNumber(fields);
        putStrings(fieldsAndValues, 0, 2);
        start = end;
    }

    private StreamBlock(StreamBlock original) {
        base = original.base;
        array = Arrays.copyOf(original.array, original.end);
        start = original.start;
        end = original.end;
        size = original.size;
        added = original.added;
    }

    StreamBlock copy() {
        return new StreamBlock(this);
    }

    /** No entry of the block is before this id, and every entry of an earlier block is. */
    StreamId base() {
        return base;
    }

    int size() {
        return size;
    }

    /** The entries ever appended, which decides when the block is full. */
    int added() {
        return added;
    }

    int usedBytes() {
        return end;
    }

    long memoryBytes() {
        return OBJECT_BYTES + (long) array.length;
    }

    void append(StreamId id, List<Bytes> fieldsAndValues) {
        int shared = hasBlockFields(fieldsAndValues) ? 1 : 0;
        int bodyBytes = stringBytes(fieldsAndValues, shared, 1 + shared);
        long lengthAndFlag = (long) bodyBytes << 1 | shared;
        long elapsedMillis = id.ms() - base.ms();
        reserve(numberBytes(elapsedMillis) + numberBytes(id.sequence()) + numberBytes(lengthAndFlag) + bodyBytes);
        putNumber(elapsedMillis);
        putNumber(id.sequence());
        putNumber(lengthAndFlag);
        putStrings(fieldsAndValues, shared, 1 + shared);
        size++;
        added++;
    }

    /** Gives back the spare room of a block that will take no more entries. */
    void seal() {
        if (array.length > end) {
            array = Arrays.copyOf(array, end);
        }
    }

    boolean remove(StreamId id) {
        Reader reader = reader();
        if (!reader.advanceTo(id) || !reader.id().equals(id)) {
            return false;
        }
        System.arraycopy(array, reader.entryEnd, array, reader.entryStart, end - reader.entryEnd);
        end -= reader.entryEnd - reader.entryStart;
        size--;
        return true;
    }

    void removeFirst(int count) {
        Reader reader = reader();
        for (int i = 0; i < count; i++) {
            reader.advance();
        }
        start = reader.entryEnd;
        size -= count;
    }

    int countBefore(StreamId id) {
        int count = 0;
        for (Reader reader = reader(); reader.advance() && reader.id().isBefore(id); ) {
            count++;
        }
        return count;
    }

    Reader reader() {
        return new Reader(start);
    }

    private boolean hasBlockFields(List<Bytes> fieldsAndValues) {
        Reader names = new Reader(0);
        if (names.number() != fieldsAndValues.size() / 2) {
            return false;
        }
        for (int i = 0; i < fieldsAndValues.size(); i += 2) {
            if (!names.string().equals(fieldsAndValues.get(i))) {
                return false;
            }
        }
        return true;
    }

    private void reserve(int bytes) {
        if (bytes > array.length - end) {
            array = Arrays.copyOf(array, Math.max(end + bytes, end + end / 2));
        }
    }

    private void putNumber(long number) {
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            array[end++] = (byte) (rest | 0x80);
        }
        array[end++] = (byte) rest;
    }

    private void putStrings(List<Bytes> strings, int first, int step) {
        for (int i = first; i < strings.size(); i += step) {
            Bytes string = strings.get(i);
            Element.write(string, array, end);
            end += Element.encodedBytes(string.length());
        }
    }

    private static int numberBytes(long number) {
        return (Long.SIZE - Long.numberOfLeadingZeros(number | 1) + 6) / 7;
    }

    private static int stringBytes(List<Bytes> strings, int first, int step) {
        int bytes = 0;
        for (int i = first; i < strings.size(); i += step) {
            bytes += Element.encodedBytes(strings.get(i).length());
        }
        return bytes;
    }

    /** Steps forwards through the entries, and decodes a body only when asked. */
    final class Reader {
        private int at;
        private int entryStart;
        private int entryEnd;
        private long ms;
        private long sequence;
        private boolean sharesFields;

        private Reader(int position) {
            at = position;
            entryEnd = position;
        }

        boolean advance() {
            if (entryEnd == end) {
                return false;
            }
            moveTo(entryEnd);
            return true;
        }

        /** Advances to the first entry that is not before the id, if there is one. */
        boolean advanceTo(StreamId id) {
            while (advance()) {
                if (!id().isBefore(id)) {
                    return true;
                }
            }
            return false;
        }

        /** Where the current entry starts, for {@link #moveTo}. */
        int position() {
            return entryStart;
        }

        void moveTo(int position) {
            entryStart = position;
            at = position;
            ms = base.ms() + number();
            sequence = number();
            long lengthAndFlag = number();
            sharesFields = (lengthAndFlag & 1) != 0;
            entryEnd = at + (int) (lengthAndFlag >>> 1);
        }

        StreamId id() {
            return new StreamId(ms, sequence);
        }

        /** Decodes the current entry, once. */
        StreamEntry entry() {
            Reader names = sharesFields ? new Reader(0) : this;
            List<Bytes> fieldsAndValues = new ArrayList<>(sharesFields ? 2 * (int) names.number() : 8);
            while (at < entryEnd) {
                fieldsAndValues.add(names.string());
                fieldsAndValues.add(string());
            }
            return new StreamEntry(id(), fieldsAndValues);
        }

        private long number() {
            long number = 0;
            for (int shift = 0; ; shift += 7) {
                byte part = array[at++];
                number |= (part & 0x7fL) << shift;
                if (part >= 0) {
                    return number;
                }
            }
        }

        private Bytes string() {
            Bytes string = Element.read(array, at);
            at = string.offset() + string.length();
            return string;
        }
    }
}
