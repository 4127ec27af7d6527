package dev.lapse.keyspace.contents;

import dev.lapse.bytes.Bytes;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.eviction.Recency;
import dev.lapse.store.RecordStore;
import dev.lapse.store.Scratch;
import dev.lapse.value.Value;
import dev.lapse.value.ValueType;
import dev.lapse.value.hash.HashValue;
import dev.lapse.value.string.StringValue;

/** A look at a stored key that passes no gate and counts as no access. It holds until its owner moves it to another. */
public final class Entry {
    private final Scratch keyScratch = new Scratch();
    private final Scratch payloadScratch = new Scratch();
    private final DatabaseContents contents;
    private final RecordStore<Value> store;
    private final int database;
    private int ref;

    public Entry(DatabaseContents contents, int database) {
        this.contents = contents;
        this.store = contents.store;
        this.database = database;
    }

    /** For its owner. */
    public Entry at(int ref) {
        this.ref = ref;
        return this;
    }

    public int database() {
        return database;
    }

    public Bytes key() {
        return store.key(ref, keyScratch);
    }

    public ValueType<?> type() {
        return contents.type(ref);
    }

    /** The key's own deadline, or {@link Database#NEVER}. */
    public long deadline() {
        return contents.perishables.isEmpty() ? store.deadline(ref) : contents.ownDeadline(ref, key());
    }

    /** When the key dies: its own deadline, or its last field's if that is earlier. */
    public long effectiveDeadline() {
        return store.deadline(ref);
    }

    /** The bytes of a string, without an object made for it. */
    public Bytes string() {
        return isLarge() ? contents.string(ref) : store.payload(ref, payloadScratch);
    }

    /** The start of a string, which spares a copy of a long one. */
    public Bytes string(int maxBytes) {
        if (isLarge()) {
            StringValue string = (StringValue) store.largeValue(ref);
            return string.read(0, Math.min(maxBytes, string.length()));
        }
        return string().limit(maxBytes);
    }

    /** Whether the value lies in chunks, outside its record. */
    public boolean isLarge() {
        return store.isLarge(ref);
    }

    /** The value, to read only, with dead fields showing. */
    public Value value() {
        Value value = contents.value(ref);
        if (value instanceof HashValue hash) {
            hash.hideBefore(HashValue.SHOW_ALL);
        }
        return value;
    }

    /** The memory that the key and its value hold. */
    public long bytes() {
        return store.weight(ref);
    }

    /** Whether a client wrote it while this node was a replica. */
    public boolean isLocal() {
        return contents.isLocal(ref);
    }

    /** See {@link Recency}. */
    public int recency() {
        return store.recency(ref);
    }
}
