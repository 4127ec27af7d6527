package dev.lapse.keyspace;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunks;
import dev.lapse.store.Store;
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
    private record Place(Shelf shelf, Bytes key) {}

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

    void remember(Shelf shelf, int ref, Bytes key) {
        if (open && !images.containsKey(new Place(shelf, key))) {
            images.put(new Place(shelf, key.copy()), imageOf(shelf, ref, key));
        }
    }

    private static Image imageOf(Shelf shelf, int ref, Bytes key) {
        if (ref == Store.NONE) {
            return new Image(null, Store.NEVER, 0, 0);
        }
        Value value = shelf.store.isLarge(ref) ? shelf.value(ref).copy(Chunks::share) : shelf.value(ref);
        return new Image(
                value, shelf.ownDeadline(ref, key), shelf.store.kind(ref) & Store.LOCAL, shelf.store.recency(ref));
    }

    private static void restore(Place place, Image image) {
        int ref = place.shelf.store.find(place.key);
        if (image.value != null) {
            place.shelf.put(ref, place.key, image.value, image.deadline, image.marks, image.recency);
        } else if (ref != Store.NONE) {
            place.shelf.remove(ref, place.key);
        }
    }

    private void clear() {
        images.clear();
        undoSteps.clear();
        keepSteps.clear();
    }
}
