package dev.lapse.keyspace.contents;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.store.RecordStore;
import dev.lapse.value.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets the changes of one script or transaction be taken back. While it is open, each key is remembered as it was
 * before its first change: a small value as a copy, and a large one as a relative that shares its chunks.
 */
public final class Savepoint {
    private record Place(DatabaseContents contents, Bytes key) {}

    /** The value is null for a key that was absent. */
    private record Image(@Nullable Value value, long deadline, int marks, int recency) {}

    private final Map<Place, Image> images = new LinkedHashMap<>();
    private final Deque<Runnable> undoSteps = new ArrayDeque<>();
    private final List<Runnable> keepSteps = new ArrayList<>();
    private boolean open;

    public void open() {
        open = true;
    }

    public boolean isOpen() {
        return open;
    }

    public boolean hasChanges() {
        return !images.isEmpty() || !undoSteps.isEmpty();
    }

    /** For a change that is not to a key. The steps run in reverse order. */
    public void onRollBack(Runnable step) {
        if (open) {
            undoSteps.push(step);
        }
    }

    /** Runs a step that cannot be undone now or, if the savepoint is open, once its changes are kept. */
    public void whenKept(Runnable step) {
        if (open) {
            keepSteps.add(step);
        } else {
            step.run();
        }
    }

    public void keepChanges() {
        open = false;
        for (Image image : images.values()) {
            if (image.value != null) {
                image.value.forEachChunks(Chunks::release);
            }
        }
        keepSteps.forEach(Runnable::run);
        clear();
    }

    /** The effects of the changes are for the caller to drop. */
    public void rollBack() {
        open = false;
        images.forEach(Savepoint::restore);
        undoSteps.forEach(Runnable::run);
        clear();
    }

    void remember(DatabaseContents contents, int ref, Bytes key) {
        if (open && !images.containsKey(new Place(contents, key))) {
            images.put(new Place(contents, key.copy()), imageOf(contents, ref, key));
        }
    }

    private static Image imageOf(DatabaseContents contents, int ref, Bytes key) {
        if (ref == RecordStore.NONE) {
            return new Image(null, RecordStore.NEVER, 0, 0);
        }
        Value value = contents.store.isLarge(ref) ? contents.value(ref).copy(Chunks::share) : contents.value(ref);
        return new Image(
                value,
                contents.ownDeadline(ref, key),
                contents.store.kind(ref) & RecordStore.LOCAL,
                contents.store.recency(ref));
    }

    private static void restore(Place place, Image image) {
        int ref = place.contents.store.find(place.key);
        if (image.value != null) {
            place.contents.put(ref, place.key, image.value, image.deadline, image.marks, image.recency);
        } else if (ref != RecordStore.NONE) {
            place.contents.remove(ref, place.key);
        }
    }

    private void clear() {
        images.clear();
        undoSteps.clear();
        keepSteps.clear();
    }
}
