package dev.lapse.quorum;

import dev.lapse.bytes.Bytes;
import dev.lapse.consensus.ConsensusException;
import java.nio.ByteBuffer;

/**
 * What a primary puts into the replicated log.
 *
 * <p>An entry names its predecessor, and every member skips one that does not follow. So an entry that comes after a lost
 * one, twice, or from a primary that has been replaced counts nowhere, and offering an entry again is always safe.
 *
 * @param millis the primary's time. Nothing before this entry was done later, and nothing after it earlier
 * @param continues whether the body goes on in the next entry. It counts only once it is whole
 */
record LogEntry(Kind kind, EntryId id, long predecessorReign, long millis, boolean continues, Bytes body) {
    static final int MAX_BODY_BYTES = 1 << 20;

    private static final byte FORMAT = 1;
    private static final int HEAD_BYTES = 3 + 4 * Long.BYTES;

    enum Kind {
        /** The first of a reign, with the address of its primary. */
        CLAIM('C'),
        /** Whole units of the replication stream. With none, it only tells the time. */
        EFFECTS('E'),
        /** All users, as the lines of an ACL file. */
        USERS('U'),
        /** A change of the {@link SharedState}. */
        STATE('S');

        private final byte code;

        Kind(char code) {
            this.code = (byte) code;
        }
    }

    /** Its body is borrowed from these bytes. */
    static LogEntry decode(Bytes encoded) throws ConsensusException {
        ByteBuffer head = ByteBuffer.wrap(encoded.array(), encoded.offset(), encoded.length());
        if (encoded.length() >= HEAD_BYTES && head.get() == FORMAT) {
            byte code = head.get();
            for (Kind kind : Kind.values()) {
                if (kind.code == code) {
                    EntryId id = new EntryId(head.getLong(), head.getLong());
                    Bytes body = encoded.slice(HEAD_BYTES, encoded.length());
                    return new LogEntry(kind, id, head.getLong(), head.getLong(), head.get() != 0, body);
                }
            }
        }
        throw new ConsensusException("it is in a format that only a newer Lapse knows. Upgrade this member");
    }

    Bytes encode() {
        return Bytes.wrap(ByteBuffer.allocate(HEAD_BYTES + body.length())
                .put(FORMAT)
                .put(kind.code)
                .putLong(id.reign())
                .putLong(id.sequence())
                .putLong(predecessorReign)
                .putLong(millis)
                .put((byte) (continues ? 1 : 0))
                .put(body.array(), body.offset(), body.length())
                .array());
    }

    /** The same entry, with its body borrowed from its own encoding. */
    LogEntry within(Bytes encoded) {
        return new LogEntry(kind, id, predecessorReign, millis, continues, encoded.slice(HEAD_BYTES, encoded.length()));
    }

    boolean follows(EntryId last) {
        return predecessorReign == last.reign() && id.sequence() == last.sequence() + 1;
    }
}
