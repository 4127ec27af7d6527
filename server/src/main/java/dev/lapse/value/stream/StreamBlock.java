package dev.lapse.value.stream;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.value.layout.Element;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A run of consecutive stream entries in one chunk.
 *
 * <pre>
 * block: start:4  end:4  size:4  added:4  node size:4  field count, names of the first entry's fields, gap left by trimming, entries
 * entry: milliseconds after the base id, sequence, body length and a flag, body
 * body:  the values alone if the flag says that the fields are the block's, otherwise fields and values
 * </pre>
 *
 * Numbers after the header are unsigned varints, and strings are {@link Element}s. Entries of one stream nearly always
 * share their fields, so an entry costs its values and about four bytes.
 *
 * @param base no entry of the block is before this id, and every entry of an earlier block is
 */
record StreamBlock(Chunks chunks, int chunk, StreamId base) {
    private static final int START_AT = 0;
    private static final int END_AT = 4;
    private static final int SIZE_AT = 8;
    private static final int ADDED_AT = 12;
    private static final int NODE_BYTES_AT = 16;
    private static final int HEADER_BYTES = 20;

    /** The most that the three numbers before a body take. */
    private static final int MAX_PREFIX_BYTES = 25;

    /** Starts a block for this entry, which the caller then appends. */
    static StreamBlock create(Chunks chunks, StreamId base, List<Bytes> fieldsAndValues, int expectedBytes) {
        int fields = fieldsAndValues.size() / 2;
        int namesEnd = HEADER_BYTES + numberBytes(fields) + stringBytes(fieldsAndValues, 0, 2);
        int needed = namesEnd + MAX_PREFIX_BYTES + stringBytes(fieldsAndValues, 1, 2);
        StreamBlock block = new StreamBlock(chunks, chunks.add(Math.max(needed, HEADER_BYTES + expectedBytes)), base);
        ByteBuffer page = chunks.page(block.chunk);
        putStrings(page, putNumber(page, block.start() + HEADER_BYTES, fields), fieldsAndValues, 0, 2);
        block.set(START_AT, namesEnd).set(END_AT, namesEnd).set(SIZE_AT, 0).set(ADDED_AT, 0);
        return block.set(NODE_BYTES_AT, NodeSize.ofHead(fieldsAndValues));
    }

    int size() {
        return get(SIZE_AT);
    }

    /** The entries ever appended, which decides when the block is full. */
    int added() {
        return get(ADDED_AT);
    }

    /** The {@link NodeSize} of the entries ever appended, which decides that too. */
    int nodeBytes() {
        return get(NODE_BYTES_AT);
    }

    void setFill(int added, int nodeBytes) {
        set(ADDED_AT, added).set(NODE_BYTES_AT, nodeBytes);
    }

    int usedBytes() {
        return get(END_AT) - HEADER_BYTES;
    }

    int capacity() {
        return chunks.capacity(chunk);
    }

    void append(StreamId id, List<Bytes> fieldsAndValues) {
        int shared = hasBlockFields(fieldsAndValues) ? 1 : 0;
        int bodyBytes = stringBytes(fieldsAndValues, shared, 1 + shared);
        long lengthAndFlag = (long) bodyBytes << 1 | shared;
        long elapsedMillis = id.ms() - base.ms();
        int end = get(END_AT);
        int newEnd =
                end + numberBytes(elapsedMillis) + numberBytes(id.sequence()) + numberBytes(lengthAndFlag) + bodyBytes;
        if (newEnd > capacity()) {
            chunks.resize(chunk, Math.max(newEnd, end + end / 2));
        }
        ByteBuffer page = chunks.edit(chunk);
        int at = putNumber(page, start() + end, elapsedMillis);
        at = putNumber(page, putNumber(page, at, id.sequence()), lengthAndFlag);
        putStrings(page, at, fieldsAndValues, shared, 1 + shared);
        set(END_AT, newEnd).set(SIZE_AT, size() + 1);
        setFill(added() + 1, nodeBytes() + NodeSize.ofEntry(base, id, fieldsAndValues, shared == 1));
    }

    /** Gives back the spare room of a block that will take no more entries. */
    void seal() {
        if (Chunks.capacityFor(get(END_AT) + MAX_PREFIX_BYTES) < capacity()) {
            chunks.resize(chunk, get(END_AT));
        }
    }

    boolean remove(StreamId id) {
        Reader reader = reader();
        if (!reader.advanceTo(id) || !reader.id().equals(id)) {
            return false;
        }
        ByteBuffer page = chunks.edit(chunk);
        int end = get(END_AT);
        page.put(start() + reader.entryStart, page, start() + reader.entryEnd, end - reader.entryEnd);
        set(END_AT, end - (reader.entryEnd - reader.entryStart)).set(SIZE_AT, size() - 1);
        if (get(END_AT) < capacity() / 2) {
            seal();
        }
        return true;
    }

    void removeFirst(int count) {
        Reader reader = reader();
        for (int i = 0; i < count; i++) {
            reader.advance();
        }
        set(START_AT, reader.entryEnd).set(SIZE_AT, size() - count);
    }

    List<StreamId> ids() {
        List<StreamId> ids = new ArrayList<>();
        for (Reader reader = reader(); reader.advance(); ) {
            ids.add(reader.id());
        }
        return ids;
    }

    boolean contains(StreamId id) {
        Reader reader = reader();
        return reader.advanceTo(id) && reader.id().equals(id);
    }

    int countBefore(StreamId id) {
        int count = 0;
        for (Reader reader = reader(); reader.advance() && reader.id().isBefore(id); ) {
            count++;
        }
        return count;
    }

    /** Adds the entries between two ids, both included, until the list has {@code limit}. */
    void collect(StreamId from, StreamId to, long limit, List<StreamEntry> entries) {
        Reader reader = reader();
        for (boolean more = reader.advanceTo(from); more && !reader.id().isAfter(to); ) {
            entries.add(reader.entry());
            more = entries.size() < limit && reader.advance();
        }
    }

    /** The same, newest first. Entries link only forwards, so a first pass notes where they start. */
    void collectBackwards(StreamId from, StreamId to, long limit, List<StreamEntry> entries) {
        int[] positions = new int[size()];
        int count = 0;
        Reader reader = reader();
        for (boolean more = reader.advanceTo(from); more && !reader.id().isAfter(to); more = reader.advance()) {
            positions[count++] = reader.entryStart;
        }
        while (count > 0 && entries.size() < limit) {
            reader.moveTo(positions[--count]);
            entries.add(reader.entry());
        }
    }

    StreamId firstId() {
        Reader reader = reader();
        reader.advance();
        return reader.id();
    }

    private Reader reader() {
        return new Reader(get(START_AT));
    }

    private boolean hasBlockFields(List<Bytes> fieldsAndValues) {
        Reader names = new Reader(HEADER_BYTES);
        boolean same = names.number() == fieldsAndValues.size() / 2;
        for (int i = 0; same && i < fieldsAndValues.size(); i += 2) {
            same = names.takeIfEqual(fieldsAndValues.get(i));
        }
        return same;
    }

    private int start() {
        return chunks.start(chunk);
    }

    private int get(int field) {
        return chunks.page(chunk).getInt(start() + field);
    }

    private StreamBlock set(int field, int value) {
        chunks.edit(chunk).putInt(start() + field, value);
        return this;
    }

    /** Returns the position after it. */
    private static int putNumber(ByteBuffer page, int position, long number) {
        int at = position;
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            page.put(at++, (byte) (rest | 0x80));
        }
        page.put(at, (byte) rest);
        return at + 1;
    }

    private static void putStrings(ByteBuffer page, int position, List<Bytes> strings, int first, int step) {
        int at = position;
        for (int i = first; i < strings.size(); i += step) {
            Bytes string = strings.get(i);
            at = putNumber(page, at, string.length());
            string.copyTo(page, at);
            at += string.length();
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

    /** Steps forwards through the entries, and copies a body only when asked. */
    private final class Reader {
        private final ByteBuffer page = chunks.page(chunk);
        private final int origin = start();
        private final int end = get(END_AT);
        private List<Bytes> names = List.of();
        private int at;
        private int entryStart;
        private int entryEnd;
        private long ms;
        private long sequence;
        private boolean sharesFields;

        Reader(int position) {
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

        StreamEntry entry() {
            if (sharesFields && names.isEmpty()) {
                names = new Reader(HEADER_BYTES).strings();
            }
            byte[] body = chunks.copyOut(page, origin + at, entryEnd - at).array();
            List<Bytes> fieldsAndValues = new ArrayList<>(sharesFields ? 2 * names.size() : 8);
            for (int position = 0; position < body.length; position = Element.end(body, position)) {
                if (sharesFields) {
                    fieldsAndValues.add(names.get(fieldsAndValues.size() / 2));
                }
                fieldsAndValues.add(Element.read(body, position));
            }
            return new StreamEntry(id(), fieldsAndValues);
        }

        long number() {
            long number = 0;
            for (int shift = 0; ; shift += 7) {
                byte part = page.get(origin + at++);
                number |= (part & 0x7fL) << shift;
                if (part >= 0) {
                    return number;
                }
            }
        }

        boolean takeIfEqual(Bytes string) {
            boolean equal = number() == string.length() && string.isAt(page, origin + at);
            at += string.length();
            return equal;
        }

        private List<Bytes> strings() {
            List<Bytes> strings = new ArrayList<>();
            for (long left = number(); left > 0; left--) {
                int length = (int) number();
                strings.add(chunks.copyOut(page, origin + at, length));
                at += length;
            }
            return strings;
        }
    }
}
