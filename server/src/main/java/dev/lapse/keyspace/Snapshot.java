package dev.lapse.keyspace;

import dev.lapse.keyspace.contents.DatabaseContents;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.store.RecordStore;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Yields every key that was stored at one instant, ghosts included, exactly once, while writes go on.
 *
 * <p>Starting unstamps all records. A walker then yields and stamps them in memory order, and a write to a record that
 * is still unstamped yields it first. So keys arrive in no order, with databases mixed, and also in the middle of
 * commands. Nothing is copied, and a flushed database is kept only until the walker is through with it.
 */
public final class Snapshot {
    private final Queue<DatabaseContents> unwalked = new ArrayDeque<>();
    private final Consumer<Entry> sink;
    private int position = RecordStore.NONE;
    private boolean cancelled;

    Snapshot(List<Database> databases, Predicate<DatabaseContents> covered, Consumer<Entry> sink) {
        this.sink = sink;
        for (Database database : databases) {
            for (DatabaseContents contents : database.allContents()) {
                if (contents.store.counters().stored() > 0 && covered.test(contents)) {
                    Entry cursor = new Entry(contents, database.index());
                    contents.beginCapture(ref -> capture(cursor.at(ref)));
                    unwalked.add(contents);
                }
            }
        }
    }

    /** Walks over at most this many records, and returns whether the snapshot is complete. */
    public boolean advance(int records) {
        for (int walked = 0; walked < records && !unwalked.isEmpty(); walked++) {
            DatabaseContents contents = unwalked.element();
            position = contents.store.nextRecord(position);
            if (position == RecordStore.NONE) {
                unwalked.remove().endCapture();
            } else {
                contents.offerToSnapshot(position);
            }
        }
        return isComplete();
    }

    /** Yields nothing more. The keyspace finishes the stamping in the background, and then the next one can start. */
    public void cancel() {
        cancelled = true;
    }

    /** For a keyspace that is closing, and so will take no other. */
    void abandon() {
        unwalked.forEach(DatabaseContents::endCapture);
        unwalked.clear();
    }

    boolean isCancelled() {
        return cancelled;
    }

    boolean isComplete() {
        return unwalked.isEmpty();
    }

    private void capture(Entry entry) {
        if (!cancelled) {
            sink.accept(entry);
        }
    }
}
