package dev.lapse.store;

import dev.lapse.bytes.Bytes;

/** A reusable place on the heap for a copy of part of a record. */
public final class Scratch {
    private static final int KEPT_BYTES = 64 * 1024;

    private final Bytes window = Bytes.movable();
    private byte[] kept = new byte[0];

    Bytes key(Records records, int ref) {
        Bytes key = reserve(records.keyLength(ref));
        records.copyKey(ref, key.array());
        return key;
    }

    Bytes payload(Records records, int ref) {
        Bytes payload = reserve(records.payloadLength(ref));
        records.copyPayload(ref, payload.array(), 0);
        return payload;
    }

    private Bytes reserve(int length) {
        if (length > KEPT_BYTES) {
            return Bytes.wrap(new byte[length]);
        }
        if (length > kept.length) {
            kept = new byte[Math.min(KEPT_BYTES, 2 * length)];
        }
        return window.point(kept, 0, length);
    }
}
