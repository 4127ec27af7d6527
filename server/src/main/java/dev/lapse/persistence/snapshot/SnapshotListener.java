package dev.lapse.persistence.snapshot;

import dev.lapse.keyspace.contents.Entry;
import dev.lapse.rdb.Dialect;
import java.io.IOException;
import java.util.function.BiConsumer;

/** Follows one snapshot, on the engine's thread and between commands. It hears exactly one of the two outcomes. */
public interface SnapshotListener {
    /** This is the instant that the snapshot shows. Aux fields given now go into its head. */
    void starting(BiConsumer<String, String> aux) throws IOException;

    /** Whether the key goes into the snapshot. Unlike the rest, this may be asked in the middle of a command. */
    default boolean includes(Entry entry) {
        return true;
    }

    /** Whether it {@link #includes} only the keys of slots that are to leave, which may spare a pass over the others. */
    default boolean wantsOnlyLeavingKeys() {
        return false;
    }

    /** The form that it takes if any hash field has a deadline. Otherwise it is one that every server reads. */
    default Dialect dialectOfFieldDeadlines() {
        return Dialect.FIELD_DEADLINES;
    }

    /** The target is committed. A cancellation that comes too late also ends here. */
    void finished(long bytes);

    /** The target is discarded. The snapshot may never have started. */
    void failed(IOException cause);
}
