package dev.lapse.value.hash;

import static dev.lapse.value.Deadlines.NEVER;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Deadlines;
import dev.lapse.value.Sample;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.Element;
import dev.lapse.value.layout.PackedList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A hash. It starts as a packed list of fields and values, in the order of insertion, and becomes a table for good when
 * it outgrows its record or a field gets a deadline.
 *
 * <p>It reads no clock. The keyspace's gate tells it which fields to hide before each command sees it.
 */
public final class HashValue implements Value {
    /** The horizon that hides nothing. */
    public static final long SHOW_ALL = Long.MIN_VALUE;
    /** What {@link #deadline} gives for a field that is absent or hidden. */
    public static final long NO_FIELD = Long.MIN_VALUE;

    private static final int OBJECT_BYTES = 24;

    private static final PackedList NO_PAIRS = new PackedList();

    private final ChunkPool pool;

    /** Empty, and never changed, once there is a table. */
    private PackedList pairs;

    private @Nullable FieldTable table;

    public HashValue(ChunkPool pool) {
        this(pool, new PackedList(), null);
    }

    private HashValue(ChunkPool pool, PackedList pairs, @Nullable FieldTable table) {
        this.pool = pool;
        this.pairs = pairs;
        this.table = table;
    }

    /** Takes the array over. */
    public static HashValue unpack(ChunkPool pool, byte[] packed) {
        return new HashValue(pool, new PackedList(packed), null);
    }

    /** The fields that are not hidden. */
    public int size() {
        return table == null ? pairs.size() / 2 : table.size();
    }

    /** The fields, hidden or not. */
    public int storedSize() {
        return table == null ? size() : table.storedSize();
    }

    public @Nullable Bytes get(Bytes field) {
        if (table != null) {
            return table.get(field);
        }
        int position = pairs.find(field, 2);
        return position == PackedList.ABSENT ? null : pairs.get(pairs.next(position));
    }

    /** The field's deadline, {@link Deadlines#NEVER} or {@link #NO_FIELD}. */
    public long deadline(Bytes field) {
        if (table == null) {
            return get(field) == null ? NO_FIELD : NEVER;
        }
        return table.deadline(field);
    }

    /** Sets a field that has no deadline from now on, and returns whether it is new. */
    public boolean put(Bytes field, Bytes value) {
        return put(field, value, NEVER);
    }

    /** Sets a field and its deadline, which may be {@link Deadlines#NEVER}, and returns whether the field is new. */
    public boolean put(Bytes field, Bytes value, long deadline) {
        if (table == null && deadline == NEVER) {
            int position = pairs.find(field, 2);
            if (position == PackedList.ABSENT ? tryAppend(field, value) : tryReplace(pairs.next(position), value)) {
                return position == PackedList.ABSENT;
            }
        }
        return asTable().put(field, value, deadline);
    }

    /** Sets a field's value and leaves its deadline, if it has one. */
    public void putKeepingDeadline(Bytes field, Bytes value) {
        long deadline = table == null ? NEVER : deadline(field);
        put(field, value, deadline == NO_FIELD ? NEVER : deadline);
    }

    /** Changes the deadline of the field if it is there. {@link Deadlines#NEVER} takes the deadline away. */
    public void setDeadline(Bytes field, long deadline) {
        Bytes value = get(field);
        if (value != null && (table != null || deadline != NEVER)) {
            asTable().put(field, value, deadline);
        }
    }

    /** Replaces each deadline that a field has, hidden or not. If the function leaves the first alone, it has to leave them all. */
    public void changeDeadlines(LongUnaryOperator change) {
        hideBefore(SHOW_ALL);
        if (change.applyAsLong(firstDeadline()) != firstDeadline()) {
            List<Bytes> fields = new ArrayList<>();
            forEach((field, value) -> fields.add(field.copy()));
            fields.stream()
                    .filter(field -> deadline(field) != NEVER)
                    .forEach(field -> setDeadline(field, change.applyAsLong(deadline(field))));
        }
    }

    public boolean remove(Bytes field) {
        if (table != null) {
            return table.remove(field);
        }
        int position = pairs.find(field, 2);
        if (position == PackedList.ABSENT) {
            return false;
        }
        pairs.remove(position, 2);
        return true;
    }

    /** Visits each field that is not hidden, with its value. */
    public void forEach(BiConsumer<Bytes, Bytes> visitor) {
        if (table != null) {
            table.scan(0, storedSize(), visitor);
            return;
        }
        for (int position = PackedList.FIRST; position < pairs.end(); position = pairs.skip(position, 2)) {
            visitPair(position, visitor);
        }
    }

    /** Goes through all {@link #storedSize()} fields, with their deadlines. */
    public Walk walk() {
        if (table != null) {
            return table.walk();
        }
        return visitor -> {
            forEach((field, value) -> visitor.visit(field, NEVER, value));
            return false;
        };
    }

    /** Visits about {@code count} fields and returns the next cursor, as {@code HSCAN} does. */
    public long scan(long cursor, long count, BiConsumer<Bytes, Bytes> visitor) {
        if (table != null) {
            return table.scan(cursor, count, visitor);
        }
        forEach(visitor);
        return 0;
    }

    /** Visits {@link Sample#length} random fields of a hash whose {@link #size()} is not zero. */
    public void sample(long count, RandomGenerator random, BiConsumer<Bytes, Bytes> visitor) {
        if (table != null) {
            table.sample(count, random, visitor);
            return;
        }
        int[] positions = pairs.positions();
        Sample.forEachIndex(count, size(), random, index -> visitPair(positions[2 * index], visitor));
    }

    /** The earliest of any field, hidden or not, or {@link Deadlines#NEVER}. */
    public long firstDeadline() {
        return table == null ? NEVER : table.firstDeadline();
    }

    /** The latest of any field, hidden or not: {@link Deadlines#NEVER} if one of them has none. */
    public long lastDeadline() {
        return table == null ? NEVER : table.lastDeadline();
    }

    /** From now on every read and count acts as if the fields with an earlier deadline were absent. */
    public void hideBefore(long horizon) {
        if (table != null) {
            table.hideBefore(horizon);
        }
    }

    /** Removes up to {@code limit} fields with a deadline before {@code now}, earliest first, and returns their names. */
    public List<Bytes> removeBefore(long now, int limit) {
        return table == null ? List.of() : table.removeBefore(now, limit);
    }

    /** Removes those of the named fields that have a deadline before {@code now}, and returns their names. */
    public List<Bytes> removeBefore(long now, List<Bytes> names) {
        return table == null ? List.of() : table.removeBefore(now, names);
    }

    @Override
    public boolean isExhausted() {
        return storedSize() == 0;
    }

    @Override
    public @Nullable Bytes packed() {
        return table == null ? pairs.bytes() : null;
    }

    @Override
    public void prefetch(int[] elementHashes, int count) {
        if (table != null) {
            table.prefetch(elementHashes, count);
        }
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + (table == null ? pairs.memoryBytes() : table.memoryBytes());
    }

    @Override
    public long elementCount() {
        return storedSize();
    }

    @Override
    public String encoding() {
        return table == null ? "listpack" : "hashtable";
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        if (table != null) {
            table.forEachChunks(visitor);
        }
    }

    @Override
    public HashValue copy(UnaryOperator<Chunks> copier) {
        return table == null
                ? new HashValue(pool, pairs.copy(), null)
                : new HashValue(pool, NO_PAIRS, new FieldTable(table, copier));
    }

    private boolean tryAppend(Bytes field, Bytes value) {
        long moreBytes = (long) Element.encodedBytes(field.length()) + Element.encodedBytes(value.length());
        if (size() == PackedList.MAX_ENTRIES || !pairs.hasRoomFor(moreBytes)) {
            return false;
        }
        pairs.add(field);
        pairs.add(value);
        return true;
    }

    private boolean tryReplace(int position, Bytes value) {
        if (!pairs.hasRoomFor((long) Element.encodedBytes(value.length()) - (pairs.next(position) - position))) {
            return false;
        }
        pairs.replace(position, value);
        return true;
    }

    private FieldTable asTable() {
        if (table == null) {
            FieldTable fields = new FieldTable(pool);
            forEach((field, value) -> fields.put(field, value, NEVER));
            table = fields;
            pairs = NO_PAIRS;
        }
        return table;
    }

    private void visitPair(int position, BiConsumer<Bytes, Bytes> visitor) {
        visitor.accept(pairs.get(position), pairs.get(pairs.next(position)));
    }
}
