package dev.lapse.keyspace.contents;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;

/** A look at a stored key that passes no gate and counts as no access. It holds until the callback returns. */
public interface Entry {
    int database();

    Bytes key();

    ValueType<?> type();

    /** The key's own deadline, or {@link Database#NEVER}. */
    long deadline();

    /** When the key dies: its own deadline, or its last field's if that is earlier. */
    long effectiveDeadline();

    /** The bytes of a string, without an object made for it. */
    Bytes string();

    /** The start of a string, which spares a copy of a long one. */
    Bytes string(int maxBytes);

    /** Whether the value lies in chunks, outside its record. */
    boolean isLarge();

    /** The value, to read only, with dead fields showing. */
    Value value();

    /** The memory that the key and its value hold. */
    long bytes();

    /** Whether a client wrote it while this node was a replica. */
    boolean isLocal();

    /** See {@link Recency}. */
    int recency();
}
