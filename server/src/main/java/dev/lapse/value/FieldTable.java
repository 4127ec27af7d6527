package dev.lapse.value;

import static dev.lapse.value.Perishable.NEVER;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A hash that is large or has field deadlines, as {@link FieldEntry entries}. Hidden fields count as absent. */
final class FieldTable {
    private static final int OBJECT_BYTES = 48;

    private final ElementTable table;
    private final FieldDeadlines deadlines = new FieldDeadlines();
    private long horizon = Perishable.SHOW_ALL;

    FieldTable(ElementTable table) {
        this.table = table;
        forEachStored(this::track);
    }

    void hideBefore(long horizon) {
        this.horizon = horizon;
    }

    int size() {
        return table.size() - deadlines.countBefore(horizon);
    }

    void prefetch(int[] fieldHashes, int count) {
        table.prefetch(fieldHashes, count);
    }

    int storedSize() {
        return table.size();
    }

    byte @Nullable [] get(Bytes field) {
        int index = indexOfVisible(field);
        return index == ElementTable.ABSENT ? null : table.get(index);
    }

    /** Returns whether the field is new, as it is when it takes the place of a hidden one. */
    boolean put(Bytes field, Bytes value, long deadline) {
        int index = table.find(field);
        if (index == ElementTable.ABSENT) {
            byte[] entry = FieldEntry.create(field, value, deadline);
            table.add(field, entry);
            track(entry);
            return true;
        }
        byte[] entry = table.get(index);
        boolean wasHidden = !isVisible(entry);
        untrack(entry);
        if (FieldEntry.fitsExactly(entry, value, deadline)) {
            FieldEntry.overwrite(entry, value, deadline);
        } else {
            entry = FieldEntry.create(field, value, deadline);
            table.replace(index, entry);
        }
        track(entry);
        return wasHidden;
    }

    boolean remove(Bytes field) {
        int index = indexOfVisible(field);
        if (index == ElementTable.ABSENT) {
            return false;
        }
        untrack(table.remove(index));
        return true;
    }

    List<Bytes> removeBefore(long now, int limit) {
        List<Bytes> removed = new ArrayList<>();
        while (removed.size() < limit && firstDeadline() < now) {
            Bytes field = Element.key(deadlines.first());
            untrack(table.remove(table.find(field)));
            removed.add(field);
        }
        return removed;
    }

    List<Bytes> removeBefore(long now, List<Bytes> fields) {
        List<Bytes> removed = new ArrayList<>();
        for (Bytes field : fields) {
            int index = table.find(field);
            if (index != ElementTable.ABSENT && FieldEntry.deadline(table.get(index)) < now) {
                untrack(table.remove(index));
                removed.add(field);
            }
        }
        return removed;
    }

    long firstDeadline() {
        return deadlines.size() == 0 ? NEVER : FieldEntry.deadline(deadlines.first());
    }

    long lastDeadline() {
        boolean allHaveOne = table.size() > 0 && deadlines.size() == table.size();
        return allHaveOne ? FieldEntry.deadline(deadlines.last()) : NEVER;
    }

    void forEachStored(Consumer<byte[]> visitor) {
        for (int index = 0; index < table.size(); index++) {
            visitor.accept(table.get(index));
        }
    }

    void forEach(Consumer<byte[]> visitor) {
        forEachStored(ifVisible(visitor));
    }

    long scan(long cursor, long count, Consumer<byte[]> visitor) {
        return table.scan(cursor, count, ifVisible(visitor));
    }

    void sample(long count, RandomGenerator random, Consumer<byte[]> visitor) {
        int visible = size();
        // Drawing again after each hidden field costs less than listing the visible ones, up to this many draws.
        boolean listVisible = -count > visible && visible < table.size();
        IntSupplier indexes = listVisible ? visibleIndexes(random) : Sample.indexes(count, table.size(), random);
        for (long left = Sample.length(count, visible); left > 0; ) {
            byte[] entry = table.get(indexes.getAsInt());
            if (isVisible(entry)) {
                visitor.accept(entry);
                left--;
            }
        }
    }

    long memoryBytes() {
        return OBJECT_BYTES + table.memoryBytes() + deadlines.memoryBytes();
    }

    FieldTable copy() {
        FieldTable copy = new FieldTable(table.copy());
        copy.horizon = horizon;
        return copy;
    }

    private IntSupplier visibleIndexes(RandomGenerator random) {
        int[] indexes = IntStream.range(0, table.size())
                .filter(index -> isVisible(table.get(index)))
                .toArray();
        return () -> indexes[random.nextInt(indexes.length)];
    }

    private int indexOfVisible(Bytes field) {
        int index = table.find(field);
        return index != ElementTable.ABSENT && isVisible(table.get(index)) ? index : ElementTable.ABSENT;
    }

    private Consumer<byte[]> ifVisible(Consumer<byte[]> visitor) {
        return entry -> {
            if (isVisible(entry)) {
                visitor.accept(entry);
            }
        };
    }

    private boolean isVisible(byte[] entry) {
        return FieldEntry.deadline(entry) >= horizon;
    }

    private void track(byte[] entry) {
        if (FieldEntry.deadline(entry) != NEVER) {
            deadlines.add(entry);
        }
    }

    private void untrack(byte[] entry) {
        if (FieldEntry.deadline(entry) != NEVER) {
            deadlines.remove(entry);
        }
    }
}
