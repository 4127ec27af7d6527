package dev.lapse.quorum;

import dev.lapse.bytes.Bytes;
import dev.lapse.loop.TimeSlice;
import java.io.IOException;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * State beside the data that all members keep in step, such as a shard's slots. Unlike the data it changes only once an entry
 * has been committed, on the primary too.
 */
public interface SharedState {
    /** The aux field that a snapshot has it in. */
    String AUX = "lapse-shard";

    /** The data is that of a snapshot with these aux fields, or with none, of the log's beginning. */
    void restore(String quorumId, Map<String, String> aux) throws IOException;

    /** Works until the slice is over, and returns whether this change could now be applied in one short step. */
    boolean prepare(Bytes change, TimeSlice slice) throws IOException;

    /** The time is the entry's. */
    void apply(Bytes change, long millis) throws IOException;

    /** False while it has more than {@link #toAux} can say. */
    boolean fitsSnapshot();

    void toAux(BiConsumer<String, String> aux);

    /** The data is about to be dropped. */
    void drop();
}
