package dev.lapse.value.hash;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Sample;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.ElementTable;
import dev.lapse.value.layout.Entries;
import dev.lapse.value.layout.IdSet;
import dev.lapse.value.layout.RowTree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A hash that is large or has field deadlines. An entry's number is its deadline, and a tree orders the ids by that.
 * Hidden fields count as absent. The tree counts them for any horizon, so time may move either way.
 */
final class FieldTable {
    private static final int OBJECT_BYTES = 40 + RowTree.OBJECT_BYTES;

    /** While one field in this many shows, drawing again after a hidden one is the quickest way to a visible one. */
    private static final int MAX_DRAWS = 64;

    private final ElementTable table;
    private final Entries entries;
    private final Chunks treeChunks;
    private final RowTree byDeadline;
    private final IdSet timed;
    private long horizon = HashValue.SHOW_ALL;

    FieldTable(ChunkPool pool) {
        table = new ElementTable(pool);
        entries = table.entries;
        treeChunks = new Chunks(pool);
        byDeadline = new RowTree(treeChunks, 2);
        timed = new IdSet();
    }

    FieldTable(FieldTable original, UnaryOperator<Chunks> copier) {
        table = original.table.copy(copier);
        entries = table.entries;
        treeChunks = copier.apply(original.treeChunks);
        byDeadline = original.byDeadline.copyIn(treeChunks);
        timed = original.timed.copy();
        horizon = original.horizon;
    }

    void hideBefore(long horizon) {
        this.horizon = horizon;
    }

    int size() {
        return table.size() - hiddenCount();
    }

    int storedSize() {
        return table.size();
    }

    void prefetch(int[] fieldHashes, int count) {
        table.prefetch(fieldHashes, count);
    }

    @Nullable
    Bytes get(Bytes field) {
        int id = findVisible(field);
        return id == ElementTable.ABSENT ? null : entries.value(id);
    }

    long deadline(Bytes field) {
        int id = findVisible(field);
        return id == ElementTable.ABSENT ? HashValue.NO_FIELD : deadlineOf(id);
    }

    /** Returns whether the field is new, as it is when it takes the place of a hidden one. */
    boolean put(Bytes field, Bytes value, long deadline) {
        int id = table.find(field);
        if (id == ElementTable.ABSENT) {
            track(table.add(field, deadline, value), deadline);
            return true;
        }
        boolean wasHidden = !isVisible(id);
        untrack(id);
        entries.set(id, field, deadline, value);
        track(id, deadline);
        return wasHidden;
    }

    boolean remove(Bytes field) {
        int id = findVisible(field);
        if (id != ElementTable.ABSENT) {
            remove(id, field);
        }
        return id != ElementTable.ABSENT;
    }

    List<Bytes> removeBefore(long now, int limit) {
        List<Bytes> removed = new ArrayList<>();
        while (removed.size() < limit && firstDeadline() < now) {
            int id = idAt(0);
            Bytes field = entries.key(id);
            remove(id, field);
            removed.add(field);
        }
        return removed;
    }

    List<Bytes> removeBefore(long now, List<Bytes> fields) {
        List<Bytes> removed = new ArrayList<>();
        for (Bytes field : fields) {
            int id = table.find(field);
            if (id != ElementTable.ABSENT && deadlineOf(id) < now) {
                remove(id, field);
                removed.add(field);
            }
        }
        return removed;
    }

    long firstDeadline() {
        return byDeadline.size() == 0 ? Deadlines.NEVER : byDeadline.row(0).get(0);
    }

    long lastDeadline() {
        boolean allHaveOne = table.size() > 0 && byDeadline.size() == table.size();
        return allHaveOne ? byDeadline.row(table.size() - 1).get(0) : Deadlines.NEVER;
    }

    long scan(long cursor, long count, BiConsumer<Bytes, Bytes> visitor) {
        return table.scan(cursor, count, id -> {
            if (isVisible(id)) {
                visit(id, visitor);
            }
        });
    }

    void sample(long count, RandomGenerator random, BiConsumer<Bytes, Bytes> visitor) {
        int visible = size();
        if (visible >= table.size() / MAX_DRAWS) {
            Sample.forEachId(
                    count,
                    visible,
                    random,
                    () -> randomVisible(random),
                    () -> table.ids().filter(this::isVisible).toArray(),
                    id -> visit(id, visitor));
            return;
        }
        IntStream.Builder ids = IntStream.builder();
        entries.ids().forEachNotIn(timed, ids);
        int[] untimed = ids.build().toArray();
        int firstRank = hiddenCount() - untimed.length;
        Sample.forEachIndex(
                count,
                visible,
                random,
                index -> visit(index < untimed.length ? untimed[index] : idAt(firstRank + index), visitor));
    }

    Walk walk() {
        treeChunks.passAll();
        return table.walk();
    }

    void forEachChunks(Consumer<Chunks> visitor) {
        table.forEachChunks(visitor);
        visitor.accept(treeChunks);
    }

    long memoryBytes() {
        return OBJECT_BYTES + table.memoryBytes() + treeChunks.memoryBytes() + timed.memoryBytes();
    }

    private int hiddenCount() {
        return byDeadline.countBefore(horizon, id -> false);
    }

    private int randomVisible(RandomGenerator random) {
        int id;
        do {
            id = table.randomId(random);
        } while (!isVisible(id));
        return id;
    }

    private int idAt(int rank) {
        return (int) byDeadline.row(rank).get(1);
    }

    private int findVisible(Bytes field) {
        int id = table.find(field);
        return id != ElementTable.ABSENT && isVisible(id) ? id : ElementTable.ABSENT;
    }

    private void visit(int id, BiConsumer<Bytes, Bytes> visitor) {
        entries.visit(id, (field, deadline, value) -> visitor.accept(field, value));
    }

    private boolean isVisible(int id) {
        return deadlineOf(id) >= horizon;
    }

    private long deadlineOf(int id) {
        return byDeadline.size() == 0 ? Deadlines.NEVER : entries.number(id);
    }

    private void remove(int id, Bytes field) {
        untrack(id);
        table.remove(id, field.hashCode());
    }

    private void track(int id, long deadline) {
        if (deadline != Deadlines.NEVER) {
            byDeadline.insert(other -> other < id, deadline, id);
            timed.add(id);
        }
    }

    private void untrack(int id) {
        long deadline = deadlineOf(id);
        if (deadline != Deadlines.NEVER) {
            byDeadline.remove(byDeadline.countBefore(deadline, other -> other < id));
            timed.remove(id);
        }
    }
}
