package dev.lapse.store;

import dev.lapse.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The layout of a record. Nothing else knows where a field is.
 *
 * <pre>
 * flags:1  recency:3  key length:1  payload length:2  [deadline:8  previous:4  next:4]  [key length:4]  key  payload
 * </pre>
 *
 * The deadline and its links in the {@link DeadlineIndex} are there only in a timed record, and the wide key length
 * only when one byte cannot hold it. A lock with a 16-byte key and a 17-byte owner takes 56 bytes.
 */
final class Records {
    /** The caller's type code. It is never zero, so a record never looks like a free slot. */
    static final int TYPE = 0x07;

    static final int TIMED = 0x08;
    static final int STAMP = 0x10;
    static final int HANDLE = 0x20;
    static final int LOCAL = 0x40;
    static final int IMPLIED = 0x80;

    private static final int KEY_LENGTH_AT = 4;
    private static final int PAYLOAD_LENGTH_AT = 5;
    private static final int DEADLINE_AT = 7;
    private static final int PREVIOUS_AT = 15;
    private static final int NEXT_AT = 19;
    private static final int PLAIN_HEADER_BYTES = 7;
    private static final int TIMED_HEADER_BYTES = 23;
    private static final int WIDE_KEY = 0xff;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Arena arena;

    Records(Arena arena) {
        this.arena = arena;
    }

    static int size(int flags, int keyLength, int payloadLength) {
        return keyStart(flags, keyLength) + keyLength + payloadLength;
    }

    private static int keyStart(int flags, int keyLength) {
        return headerBytes(flags) + (keyLength >= WIDE_KEY ? Integer.BYTES : 0);
    }

    private static int headerBytes(int flags) {
        return (flags & TIMED) != 0 ? TIMED_HEADER_BYTES : PLAIN_HEADER_BYTES;
    }

    /** Writes all but the links. A record that is already in the slot keeps them. */
    void write(int ref, int flags, int recency, long deadline, Bytes key, Bytes payload) {
        Page page = arena.page(ref);
        ByteBuffer bytes = page.bytes;
        int at = Arena.offset(page, ref);
        bytes.putInt(at, recency << Byte.SIZE | flags);
        bytes.put(at + KEY_LENGTH_AT, (byte) Math.min(key.length(), WIDE_KEY));
        bytes.putChar(at + PAYLOAD_LENGTH_AT, (char) payload.length());
        if ((flags & TIMED) != 0) {
            bytes.putLong(at + DEADLINE_AT, deadline);
        }
        if (key.length() >= WIDE_KEY) {
            bytes.putInt(at + headerBytes(flags), key.length());
        }
        int keyAt = at + keyStart(flags, key.length());
        copyIn(bytes, keyAt, key);
        copyIn(bytes, keyAt + key.length(), payload);
    }

    /** Replaces the payload of a record whose key, flags and slot stay the same. */
    void rewrite(int ref, int flags, int recency, int keyLength, Bytes payload) {
        Page page = arena.page(ref);
        int at = Arena.offset(page, ref);
        page.bytes.putInt(at, recency << Byte.SIZE | flags);
        page.bytes.putChar(at + PAYLOAD_LENGTH_AT, (char) payload.length());
        copyIn(page.bytes, at + size(flags, keyLength, 0), payload);
    }

    void copy(int from, int to) {
        Page source = arena.page(from);
        Page target = arena.page(to);
        target.bytes.put(Arena.offset(target, to), source.bytes, Arena.offset(source, from), source.slotBytes);
    }

    int slotBytes(int ref) {
        return arena.page(ref).slotBytes;
    }

    /** Whether the record has these flags, and the slot that a record of this size would get. */
    boolean fitsAgain(int ref, int flags, int size) {
        Page page = arena.page(ref);
        return page.slotBytes == Arena.slotBytesFor(size) && page.bytes.get(Arena.offset(page, ref)) == (byte) flags;
    }

    int flags(int ref) {
        return intAt(ref, 0) & 0xff;
    }

    void setFlags(int ref, int flags) {
        Page page = arena.page(ref);
        page.bytes.put(Arena.offset(page, ref), (byte) flags);
    }

    int recency(int ref) {
        return intAt(ref, 0) >>> Byte.SIZE;
    }

    void setRecency(int ref, int recency) {
        Page page = arena.page(ref);
        int at = Arena.offset(page, ref);
        int word = page.bytes.getInt(at);
        // Not dirtying the cache line is worth the comparison.
        if (word >>> Byte.SIZE != recency) {
            page.bytes.putInt(at, recency << Byte.SIZE | (word & 0xff));
        }
    }

    long deadline(int ref) {
        Page page = arena.page(ref);
        int at = Arena.offset(page, ref);
        return (page.bytes.get(at) & TIMED) == 0 ? Store.NEVER : page.bytes.getLong(at + DEADLINE_AT);
    }

    void setDeadline(int ref, long deadline) {
        Page page = arena.page(ref);
        page.bytes.putLong(Arena.offset(page, ref) + DEADLINE_AT, deadline);
    }

    /** The previous record in the low half, and the next in the high half. */
    long links(int ref) {
        Page page = arena.page(ref);
        return page.bytes.getLong(Arena.offset(page, ref) + PREVIOUS_AT);
    }

    /** Makes the record the first of a list. */
    void linkBefore(int ref, int next) {
        Page page = arena.page(ref);
        page.bytes.putLong(Arena.offset(page, ref) + PREVIOUS_AT, (long) next << Integer.SIZE);
    }

    int next(int ref) {
        return intAt(ref, NEXT_AT);
    }

    void setPrevious(int ref, int previous) {
        setIntAt(ref, PREVIOUS_AT, previous);
    }

    void setNext(int ref, int next) {
        setIntAt(ref, NEXT_AT, next);
    }

    int keyLength(int ref) {
        Page page = arena.page(ref);
        return keyLength(page.bytes, Arena.offset(page, ref));
    }

    int payloadLength(int ref) {
        Page page = arena.page(ref);
        return page.bytes.getChar(Arena.offset(page, ref) + PAYLOAD_LENGTH_AT);
    }

    boolean hasKey(int ref, Bytes key) {
        return keyBeginsWith(ref, key, key.length());
    }

    boolean hasPrefix(int ref, Bytes prefix) {
        return keyBeginsWith(ref, prefix, Integer.MAX_VALUE);
    }

    void copyKey(int ref, byte[] target) {
        Page page = arena.page(ref);
        int at = Arena.offset(page, ref);
        int length = keyLength(page.bytes, at);
        copyOut(page.bytes, at + keyStart(page.bytes.get(at), length), length, target, 0);
    }

    void copyPayload(int ref, byte[] target, int targetOffset) {
        Page page = arena.page(ref);
        int at = Arena.offset(page, ref);
        int length = page.bytes.getChar(at + PAYLOAD_LENGTH_AT);
        copyOut(page.bytes, payloadAt(page.bytes, at), length, target, targetOffset);
    }

    int payloadAsInt(int ref) {
        Page page = arena.page(ref);
        return page.bytes.getInt(payloadAt(page.bytes, Arena.offset(page, ref)));
    }

    /** Both ends of the first 64 bytes, which may lie in two cache lines. */
    void wantRecord(int ref, Prefetcher prefetcher) {
        Page page = arena.page(ref);
        int at = Arena.offset(page, ref);
        prefetcher.want(page.bytes, at);
        prefetcher.want(page.bytes, at + Math.min(page.slotBytes, 64) - 1);
    }

    void wantNeighbours(int ref, Prefetcher prefetcher) {
        Page page = arena.page(ref);
        int at = Arena.offset(page, ref);
        if ((page.bytes.get(at) & TIMED) != 0) {
            long links = page.bytes.getLong(at + PREVIOUS_AT);
            wantField((int) links, NEXT_AT, prefetcher);
            wantField((int) (links >>> Integer.SIZE), PREVIOUS_AT, prefetcher);
        }
    }

    private void wantField(int ref, int field, Prefetcher prefetcher) {
        if (ref != Arena.NONE) {
            Page page = arena.page(ref);
            prefetcher.want(page.bytes, Arena.offset(page, ref) + field);
        }
    }

    private boolean keyBeginsWith(int ref, Bytes start, int maxLength) {
        Page page = arena.page(ref);
        ByteBuffer bytes = page.bytes;
        int at = Arena.offset(page, ref);
        int length = keyLength(bytes, at);
        if (length < start.length() || length > maxLength) {
            return false;
        }
        int keyAt = at + keyStart(bytes.get(at), length);
        int i = 0;
        for (; i + Long.BYTES <= start.length(); i += Long.BYTES) {
            if (bytes.getLong(keyAt + i) != (long) WORDS.get(start.array(), start.offset() + i)) {
                return false;
            }
        }
        for (; i < start.length(); i++) {
            if (bytes.get(keyAt + i) != start.at(i)) {
                return false;
            }
        }
        return true;
    }

    private static void copyIn(ByteBuffer bytes, int at, Bytes source) {
        bytes.put(at, source.array(), source.offset(), source.length());
    }

    private static void copyOut(ByteBuffer bytes, int at, int length, byte[] target, int targetOffset) {
        bytes.get(at, target, targetOffset, length);
    }

    private static int keyLength(ByteBuffer bytes, int at) {
        int narrow = bytes.get(at + KEY_LENGTH_AT) & 0xff;
        return narrow < WIDE_KEY ? narrow : bytes.getInt(at + headerBytes(bytes.get(at)));
    }

    private static int payloadAt(ByteBuffer bytes, int at) {
        return at + size(bytes.get(at), keyLength(bytes, at), 0);
    }

    private int intAt(int ref, int field) {
        Page page = arena.page(ref);
        return page.bytes.getInt(Arena.offset(page, ref) + field);
    }

    private void setIntAt(int ref, int field, int value) {
        Page page = arena.page(ref);
        page.bytes.putInt(Arena.offset(page, ref) + field, value);
    }
}
