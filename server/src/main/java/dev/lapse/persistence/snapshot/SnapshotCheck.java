package dev.lapse.persistence.snapshot;

import dev.lapse.rdb.RdbReader;
import java.io.IOException;
import java.io.InputStream;

/**
 * What a pass over a snapshot finds, without building its values.
 *
 * @param leastBytes about the least memory that its data would take
 */
public record SnapshotCheck(long liveKeys, long leastBytes) {
    /** A record's header and its slot in the table, less what the format spends on a key. */
    private static final int BYTES_PER_KEY = 12;

    /** Reads all of it, on any thread, and throws if it is damaged or holds what this server cannot. */
    public static SnapshotCheck of(InputStream source, int databases, long now) throws IOException {
        RdbReader reader = RdbReader.openWithoutValues(source);
        long liveKeys = 0;
        long leastBytes = 0;
        long offset = 0;
        for (RdbReader.Kind kind = reader.next(); kind != RdbReader.Kind.END; kind = reader.next()) {
            if (kind == RdbReader.Kind.KEY) {
                SnapshotLoader.requireDatabase(reader, databases);
                long bytes = reader.uncompressedOffset() - offset;
                // The format spends more on a short stream entry than Lapse does.
                leastBytes += BYTES_PER_KEY + (reader.typeName().equals("stream") ? bytes / 2 : bytes);
                liveKeys += reader.effectiveDeadline() < now ? 0 : 1;
            }
            offset = reader.uncompressedOffset();
        }
        return new SnapshotCheck(liveKeys, leastBytes);
    }
}
