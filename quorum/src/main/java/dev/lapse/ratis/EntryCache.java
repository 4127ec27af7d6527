package dev.lapse.ratis;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServer.Division;
import org.jspecify.annotations.Nullable;

/** The latest committed entries, and a stretch of older ones that is read ahead of the engine. Its lock covers no I/O. */
final class EntryCache {
    private static final long RECENT_BYTES = 8 << 20;
    private static final long READ_AHEAD_BYTES = 4 << 20;
    private static final long OVERHEAD_BYTES = 128;
    private static final long NONE = -1;

    private final Seat seat;
    private final Snapshots snapshots;
    private final Executor reader;
    private final Stretch recent = new Stretch();
    private final Stretch older = new Stretch();
    private volatile long lastIndex = -1;

    /** The index that the reader adds to {@code older} next. */
    private long wanted = NONE;

    private boolean reading;

    EntryCache(Seat seat, Snapshots snapshots, Executor reader) {
        this.seat = seat;
        this.snapshots = snapshots;
        this.reader = reader;
    }

    static Bytes contentOf(LogEntryProto entry) {
        return entry.hasStateMachineLogEntry()
                ? Bytes.wrap(entry.getStateMachineLogEntry().getLogData().toByteArray())
                : Bytes.EMPTY;
    }

    long commitIndex() {
        return Math.max(lastIndex, snapshots.index());
    }

    /** Passes over an entry that it has had already. */
    void add(long index, Bytes entry) {
        synchronized (this) {
            if (index != commitIndex() + 1) {
                return;
            }
            recent.add(index, entry);
            while (recent.bytes > RECENT_BYTES) {
                recent.dropFirst();
            }
            lastIndex = index;
        }
        seat.wake();
    }

    @Nullable
    Bytes get(long index) {
        return index > lastIndex ? null : find(index);
    }

    private synchronized @Nullable Bytes find(long index) {
        Bytes entry = recent.entries.get(index);
        if (entry != null) {
            older.keepFrom(Long.MAX_VALUE);
            wanted = NONE;
            return entry;
        }
        entry = older.entries.get(index);
        older.keepFrom(entry == null ? Long.MAX_VALUE : index);
        if (entry == null) {
            wanted = index > snapshots.index() ? index : NONE;
        }
        if (!reading && wanted != NONE && older.bytes < READ_AHEAD_BYTES / 2) {
            reading = true;
            reader.execute(this::readAhead);
        }
        return entry;
    }

    private void readAhead() {
        for (long index = nextToRead(); index != NONE; index = nextToRead()) {
            Bytes entry = read(index);
            boolean awaited;
            synchronized (this) {
                awaited = entry != null && wanted == index && older.entries.isEmpty();
                if (wanted == index) {
                    wanted = entry == null ? NONE : index + 1;
                    if (entry != null) {
                        older.add(index, entry);
                    }
                }
            }
            if (awaited) {
                seat.wake();
            }
        }
    }

    private synchronized long nextToRead() {
        if (wanted > lastIndex || recent.entries.containsKey(wanted)) {
            wanted = NONE;
        }
        reading = wanted != NONE && older.bytes < READ_AHEAD_BYTES;
        return reading ? wanted : NONE;
    }

    private @Nullable Bytes read(long index) {
        Division division = seat.division();
        try {
            LogEntryProto entry =
                    division == null ? null : division.getRaftLog().get(index);
            return entry == null ? null : contentOf(entry);
        } catch (IOException | RuntimeException failure) {
            if (index > snapshots.index() && seat.division() != null && !seat.isRemoved()) {
                seat.fail(failure);
            }
            return null;
        }
    }

    private static final class Stretch {
        final NavigableMap<Long, Bytes> entries = new TreeMap<>();
        long bytes;

        void add(long index, Bytes entry) {
            entries.put(index, entry);
            bytes += entry.length() + OVERHEAD_BYTES;
        }

        void dropFirst() {
            bytes -= requireNonNull(entries.pollFirstEntry()).getValue().length() + OVERHEAD_BYTES;
        }

        void keepFrom(long index) {
            while (!entries.isEmpty() && entries.firstKey() < index) {
                dropFirst();
            }
        }
    }
}
