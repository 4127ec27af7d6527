package dev.lapse.value.layout;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Walk;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;

/**
 * The entries of a large hash, set or sorted set. Each has a key, perhaps a number, and a value that may be empty.
 *
 * <p>An entry keeps its <em>id</em> for life, so indexes and scan cursors never hear of a move. The id names a
 * <em>group</em> of up to 32 entries, which is one chunk, and a place in that chunk's table of offsets. Removing leaves
 * a gap, and a group that is half gaps is copied to a smaller chunk. A long entry has a chunk of its own.
 *
 * <pre>
 * group:      end:2  live bytes:2  offsets:32x2  entries and pointers
 * entry:      key length and a flag:2  value length:2  key  [number:8]  value
 * pointer:    a mark:2  chunk:4
 * long entry: as an entry, with lengths of 4 bytes
 * </pre>
 */
public final class Entries {
    private static final int GROUP_BITS = IdSet.GROUP_BITS;
    private static final int GROUP_SIZE = 1 << GROUP_BITS;
    private static final int LIVE_AT = 2;
    private static final int OFFSETS_AT = 4;
    private static final int HEADER_BYTES = OFFSETS_AT + GROUP_SIZE * Character.BYTES;
    private static final int LENGTHS_BYTES = 2 * Character.BYTES;
    private static final int LONG_LENGTHS_BYTES = 2 * Integer.BYTES;
    private static final int HAS_NUMBER = 0x8000;
    private static final int POINTER_MARK = 0x7fff;
    private static final int POINTER_BYTES = Character.BYTES + Integer.BYTES;

    /** A group of entries that have all grown this long still fits in a shared page, and its offsets in 16 bits. */
    private static final int MAX_INLINE_BYTES = 1000;

    /** A group takes no new entry beyond this. */
    private static final int FULL_BYTES = 4000;

    private static final int SHORT_ENTRY_BYTES = 31;
    private static final int MIN_SHRUNK_BYTES = 256;
    private static final int OBJECT_BYTES = 88;

    /** Where an entry's parts are, until the next change. */
    private record Place(ByteBuffer page, int keyAt, int keyLength, int numberBytes, int valueLength) {
        int numberAt() {
            return keyAt + keyLength;
        }

        int valueAt() {
            return numberAt() + numberBytes;
        }

        long number() {
            return numberBytes == 0 ? Walk.NO_NUMBER : page.getLong(numberAt());
        }
    }

    final Chunks chunks;

    private final IdSet present;

    /** The groups that are at most half full, and so worth filling again. */
    private final BitSet sparse;

    private int filling = Chunks.NONE;
    private int size;

    Entries(ChunkPool pool) {
        this(new Chunks(pool), new IdSet(), new BitSet(0));
    }

    private Entries(Chunks chunks, IdSet present, BitSet sparse) {
        this.chunks = chunks;
        this.present = present;
        this.sparse = sparse;
    }

    int size() {
        return size;
    }

    /** To read only. */
    public IdSet ids() {
        return present;
    }

    boolean hasKey(int id, Bytes key) {
        Place place = locate(id);
        return place.keyLength == key.length() && key.isAt(place.page, place.keyAt);
    }

    public boolean hasKeyBefore(int id, Bytes key) {
        Place place = locate(id);
        return key.compareTo(place.page, place.keyAt, place.keyLength) > 0;
    }

    public Bytes key(int id) {
        Place place = locate(id);
        return chunks.copyOut(place.page, place.keyAt, place.keyLength);
    }

    public long number(int id) {
        return locate(id).number();
    }

    public Bytes value(int id) {
        Place place = locate(id);
        return chunks.copyOut(place.page, place.valueAt(), place.valueLength);
    }

    public void visitKeyAndNumber(int id, ObjLongConsumer<Bytes> visitor) {
        Place place = locate(id);
        visitor.accept(chunks.copyOut(place.page, place.keyAt, place.keyLength), place.number());
    }

    public void visit(int id, Walk.Visitor visitor) {
        Place place = locate(id);
        int valueFrom = place.keyLength + place.numberBytes;
        Bytes all = chunks.copyOut(place.page, place.keyAt, valueFrom + place.valueLength);
        visitor.visit(all.slice(0, place.keyLength), place.number(), all.slice(valueFrom, all.length()));
    }

    int add(Bytes key, long number, Bytes value) {
        long bytes = LENGTHS_BYTES + contentBytes(key, number, value);
        int group = groupWithRoom(bytes > MAX_INLINE_BYTES ? POINTER_BYTES : (int) bytes);
        int id = group << GROUP_BITS | Integer.numberOfTrailingZeros(~present.word(group));
        write(id, key, number, value);
        size++;
        return id;
    }

    /** Gives the entry, which has this key, another number and value. */
    public void set(int id, Bytes key, long number, Bytes value) {
        // Which chunk changes matters only if it may have to be copied.
        int own = chunks.hasRelatives() ? ownChunk(id) : Chunks.NONE;
        chunks.edit(own == Chunks.NONE ? groupOf(id) : own);
        Place place = locate(id);
        if (place.numberBytes == numberBytes(number) && place.valueLength == value.length()) {
            putAfterKey(place.page, place.numberAt(), number, value);
        } else {
            vacate(id);
            write(id, key, number, value);
        }
    }

    void remove(int id) {
        int group = groupOf(id);
        int liveBytes = vacate(id);
        size--;
        if (present.word(group) == 0) {
            chunks.remove(group);
            sparse.clear(group);
            filling = filling == group ? Chunks.NONE : filling;
        } else if (group != filling) {
            if (Integer.bitCount(present.word(group)) <= GROUP_SIZE / 2 && liveBytes <= FULL_BYTES / 2) {
                sparse.set(group);
            }
            if (chunks.capacity(group) > Math.max(MIN_SHRUNK_BYTES, 2 * (HEADER_BYTES + liveBytes))) {
                repack(group, liveBytes);
            }
        }
    }

    /** Reaching an entry is two cache misses in a row, its offset and its bytes. Here those of many overlap. */
    void prefetch(int[] ids, int count) {
        for (int i = 0; i < count; i++) {
            chunks.want(groupOf(ids[i]), offsetAt(ids[i]));
        }
        chunks.prefetch();
        for (int i = 0; i < count; i++) {
            int group = groupOf(ids[i]);
            int offset = chunks.page(group).getChar(chunks.start(group) + offsetAt(ids[i]));
            chunks.want(group, offset);
            // Even a short entry often ends in the next cache line.
            chunks.want(group, Math.min(offset + SHORT_ENTRY_BYTES, chunks.capacity(group) - 1));
        }
        chunks.prefetch();
    }

    Walk walk() {
        return new Walk() {
            private int id = present.next(0);

            @Override
            public boolean step(Visitor visitor) {
                if (id != IdSet.NONE) {
                    visit(id, visitor);
                    int next = present.next(id + 1);
                    pass(id, next);
                    id = next;
                }
                return id != IdSet.NONE;
            }
        };
    }

    long memoryBytes() {
        return OBJECT_BYTES + chunks.memoryBytes() + present.memoryBytes() + sparse.size() / Byte.SIZE;
    }

    Entries copy(UnaryOperator<Chunks> copier) {
        Entries copy = new Entries(copier.apply(chunks), present.copy(), (BitSet) sparse.clone());
        copy.filling = filling;
        copy.size = size;
        return copy;
    }

    private void pass(int id, int next) {
        int own = ownChunk(id);
        if (own != Chunks.NONE) {
            chunks.pass(own);
        }
        if (groupOf(next) != groupOf(id)) {
            chunks.pass(groupOf(id));
        }
    }

    private Place locate(int id) {
        ByteBuffer page = chunks.page(groupOf(id));
        int at = positionOf(id, page);
        int first = page.getChar(at);
        int keyLength = first & ~HAS_NUMBER;
        int valueLength = page.getChar(at + Character.BYTES);
        boolean hasNumber = first != keyLength;
        int keyAt = at + LENGTHS_BYTES;
        if (first == POINTER_MARK) {
            int own = page.getInt(at + Character.BYTES);
            page = chunks.page(own);
            at = chunks.start(own);
            keyLength = page.getInt(at) & Integer.MAX_VALUE;
            hasNumber = page.getInt(at) < 0;
            valueLength = page.getInt(at + Integer.BYTES);
            keyAt = at + LONG_LENGTHS_BYTES;
        }
        return new Place(page, keyAt, keyLength, hasNumber ? Long.BYTES : 0, valueLength);
    }

    private int positionOf(int id, ByteBuffer page) {
        int start = chunks.start(groupOf(id));
        return start + page.getChar(start + offsetAt(id));
    }

    private int ownChunk(int id) {
        ByteBuffer page = chunks.page(groupOf(id));
        int at = positionOf(id, page);
        return page.getChar(at) == POINTER_MARK ? page.getInt(at + Character.BYTES) : Chunks.NONE;
    }

    private int groupWithRoom(int bytes) {
        int expectedBytes = bytes;
        if (filling != Chunks.NONE) {
            int liveBytes = liveBytes(filling);
            if (present.word(filling) != -1 && liveBytes + bytes <= FULL_BYTES) {
                return filling;
            }
            if (chunks.capacity(filling) > Chunks.capacityFor(HEADER_BYTES + liveBytes + liveBytes / 16)) {
                repack(filling, liveBytes);
            }
            // In a large table the next group will grow as large as the last.
            expectedBytes = size < 4 * GROUP_SIZE ? bytes : Math.min(FULL_BYTES, Math.max(bytes, liveBytes));
        }
        filling = sparse.nextSetBit(0);
        if (filling >= 0) {
            sparse.clear(filling);
        } else {
            filling = chunks.add(HEADER_BYTES + expectedBytes);
            chunks.edit(filling).putInt(chunks.start(filling), HEADER_BYTES);
        }
        return filling;
    }

    private void write(int id, Bytes key, long number, Bytes value) {
        int bytes = Math.toIntExact(contentBytes(key, number, value));
        boolean hasNumber = number != Walk.NO_NUMBER;
        ByteBuffer page;
        int keyAt;
        if (bytes <= MAX_INLINE_BYTES - LENGTHS_BYTES) {
            int at = occupy(id, LENGTHS_BYTES + bytes);
            page = chunks.page(groupOf(id));
            page.putInt(at, value.length() << Character.SIZE | key.length() | (hasNumber ? HAS_NUMBER : 0));
            keyAt = at + LENGTHS_BYTES;
        } else {
            int own = chunks.add(LONG_LENGTHS_BYTES + bytes);
            int at = occupy(id, POINTER_BYTES);
            chunks.page(groupOf(id)).putChar(at, (char) POINTER_MARK).putInt(at + Character.BYTES, own);
            page = chunks.page(own);
            page.putInt(chunks.start(own), key.length() | (hasNumber ? Integer.MIN_VALUE : 0));
            page.putInt(chunks.start(own) + Integer.BYTES, value.length());
            keyAt = chunks.start(own) + LONG_LENGTHS_BYTES;
        }
        key.copyTo(page, keyAt);
        putAfterKey(page, keyAt + key.length(), number, value);
    }

    /** Takes room at the end of the id's group, and returns where that is in the group's page. */
    private int occupy(int id, int bytes) {
        int group = groupOf(id);
        if (chunks.page(group).getChar(chunks.start(group)) + bytes > chunks.capacity(group)) {
            int needed = liveBytes(group) + bytes;
            repack(group, Math.min(needed + needed / 4, GROUP_SIZE * MAX_INLINE_BYTES));
        }
        ByteBuffer page = chunks.edit(group);
        int start = chunks.start(group);
        char end = page.getChar(start);
        page.putChar(start + offsetAt(id), end).putChar(start, (char) (end + bytes));
        page.putChar(start + LIVE_AT, (char) (page.getChar(start + LIVE_AT) + bytes));
        present.add(id);
        return start + end;
    }

    /** Returns the live bytes that are left in the id's group. */
    private int vacate(int id) {
        ByteBuffer page = chunks.edit(groupOf(id));
        int at = positionOf(id, page);
        if (page.getChar(at) == POINTER_MARK) {
            chunks.remove(page.getInt(at + Character.BYTES));
        }
        int liveAt = chunks.start(groupOf(id)) + LIVE_AT;
        int liveBytes = page.getChar(liveAt) - storedBytes(page, at);
        page.putChar(liveAt, (char) liveBytes);
        present.remove(id);
        return liveBytes;
    }

    /** Copies the group, without its gaps, to a chunk that has room for entries of so many bytes. */
    private void repack(int group, int bytes) {
        ByteBuffer oldPage = chunks.page(group);
        int oldStart = chunks.start(group);
        chunks.replace(group, HEADER_BYTES + bytes, () -> {
            ByteBuffer page = chunks.page(group);
            int start = chunks.start(group);
            int end = HEADER_BYTES;
            for (int rest = present.word(group); rest != 0; rest &= rest - 1) {
                int offsetAt = offsetAt(Integer.numberOfTrailingZeros(rest));
                int from = oldStart + oldPage.getChar(oldStart + offsetAt);
                int length = storedBytes(oldPage, from);
                page.putChar(start + offsetAt, (char) end).put(start + end, oldPage, from, length);
                end += length;
            }
            page.putChar(start, (char) end).putChar(start + LIVE_AT, (char) (end - HEADER_BYTES));
        });
    }

    private int liveBytes(int group) {
        return chunks.page(group).getChar(chunks.start(group) + LIVE_AT);
    }

    private static void putAfterKey(ByteBuffer page, int at, long number, Bytes value) {
        if (number != Walk.NO_NUMBER) {
            page.putLong(at, number);
        }
        value.copyTo(page, at + numberBytes(number));
    }

    /** What the entry or pointer at this position takes in its group. */
    private static int storedBytes(ByteBuffer page, int at) {
        int first = page.getChar(at);
        if (first == POINTER_MARK) {
            return POINTER_BYTES;
        }
        int numberBytes = first >= HAS_NUMBER ? Long.BYTES : 0;
        return LENGTHS_BYTES + (first & ~HAS_NUMBER) + numberBytes + page.getChar(at + Character.BYTES);
    }

    private static long contentBytes(Bytes key, long number, Bytes value) {
        return (long) key.length() + numberBytes(number) + value.length();
    }

    private static int numberBytes(long number) {
        return number == Walk.NO_NUMBER ? 0 : Long.BYTES;
    }

    private static int groupOf(int id) {
        return id >> GROUP_BITS;
    }

    private static int offsetAt(int id) {
        return OFFSETS_AT + (id & (GROUP_SIZE - 1)) * Character.BYTES;
    }
}
