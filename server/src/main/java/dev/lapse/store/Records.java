package dev.lapse.store;

import dev.lapse.bytes.Bytes;
import java.nio.ByteBuffer;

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

    /** Writes all but the links. */
    void write(int ref, int flags, int recency, long deadline, Bytes key, Bytes payload) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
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
        key.copyTo(bytes, keyAt);
        payload.copyTo(bytes, keyAt + key.length());
    }

    /** Replaces the payload of a record whose key, flags and slot stay the same. */
    void rewrite(int ref, int flags, int recency, int keyLength, Bytes payload) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
        bytes.putInt(at, recency << Byte.SIZE | flags);
        bytes.putChar(at + PAYLOAD_LENGTH_AT, (char) payload.length());
        payload.copyTo(bytes, at + size(flags, keyLength, 0));
    }

    int slotBytes(int ref) {
        return arena.slotBytes(ref);
    }

    /** Whether the record has these flags, and the slot that a record of this size would get. */
    boolean fitsAgain(int ref, int flags, int size) {
        return arena.slotBytes(ref) == Arena.slotBytesFor(size)
                && arena.bytes(ref).get(arena.offset(ref)) == (byte) flags;
    }

    int flags(int ref) {
        return intAt(ref, 0) & 0xff;
    }

    void setFlags(int ref, int flags) {
        arena.bytes(ref).put(arena.offset(ref), (byte) flags);
    }

    int recency(int ref) {
        return intAt(ref, 0) >>> Byte.SIZE;
    }

    void setRecency(int ref, int recency) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
        int word = bytes.getInt(at);
        // Not dirtying the cache line is worth the comparison.
        if (word >>> Byte.SIZE != recency) {
            bytes.putInt(at, recency << Byte.SIZE | (word & 0xff));
        }
    }

    long deadline(int ref) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
        return (bytes.get(at) & TIMED) == 0 ? RecordStore.NEVER : bytes.getLong(at + DEADLINE_AT);
    }

    void setDeadline(int ref, long deadline) {
        arena.bytes(ref).putLong(arena.offset(ref) + DEADLINE_AT, deadline);
    }

    /** The previous record in the low half, and the next in the high half. */
    long links(int ref) {
        return arena.bytes(ref).getLong(arena.offset(ref) + PREVIOUS_AT);
    }

    /** Makes the record the first of a list. */
    void linkBefore(int ref, int next) {
        arena.bytes(ref).putLong(arena.offset(ref) + PREVIOUS_AT, (long) next << Integer.SIZE);
    }

    /** A timed record that is in no list leads to itself. */
    void markUnlisted(int ref) {
        linkBefore(ref, ref);
    }

    boolean isListed(int ref) {
        return next(ref) != ref;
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
        return keyLength(arena.bytes(ref), arena.offset(ref));
    }

    int payloadLength(int ref) {
        return arena.bytes(ref).getChar(arena.offset(ref) + PAYLOAD_LENGTH_AT);
    }

    boolean hasKey(int ref, Bytes key) {
        return keyBeginsWith(ref, key, key.length());
    }

    boolean hasPrefix(int ref, Bytes prefix) {
        return keyBeginsWith(ref, prefix, Integer.MAX_VALUE);
    }

    void copyKey(int ref, byte[] target) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
        int length = keyLength(bytes, at);
        copyOut(bytes, at + keyStart(bytes.get(at), length), length, target, 0);
    }

    void copyPayload(int ref, byte[] target, int targetOffset) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
        int length = bytes.getChar(at + PAYLOAD_LENGTH_AT);
        copyOut(bytes, payloadAt(bytes, at), length, target, targetOffset);
    }

    int payloadAsInt(int ref) {
        return arena.bytes(ref).getInt(payloadAt(arena.bytes(ref), arena.offset(ref)));
    }

    /** Both ends of the first 64 bytes, which may lie in two cache lines. */
    void wantRecord(int ref, Prefetcher prefetcher) {
        prefetcher.want(arena.address(ref));
        prefetcher.want(arena.address(ref) + Math.min(arena.slotBytes(ref), 64) - 1);
    }

    void wantNeighbours(int ref, Prefetcher prefetcher) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
        if ((bytes.get(at) & TIMED) != 0) {
            long links = bytes.getLong(at + PREVIOUS_AT);
            wantField((int) links, NEXT_AT, prefetcher);
            wantField((int) (links >>> Integer.SIZE), PREVIOUS_AT, prefetcher);
        }
    }

    private void wantField(int ref, int field, Prefetcher prefetcher) {
        if (ref != Arena.NONE) {
            prefetcher.want(arena.address(ref) + field);
        }
    }

    private boolean keyBeginsWith(int ref, Bytes start, int maxLength) {
        ByteBuffer bytes = arena.bytes(ref);
        int at = arena.offset(ref);
        int length = keyLength(bytes, at);
        if (length < start.length() || length > maxLength) {
            return false;
        }
        return start.isAt(bytes, at + keyStart(bytes.get(at), length));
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
        return arena.bytes(ref).getInt(arena.offset(ref) + field);
    }

    private void setIntAt(int ref, int field, int value) {
        arena.bytes(ref).putInt(arena.offset(ref) + field, value);
    }
}
