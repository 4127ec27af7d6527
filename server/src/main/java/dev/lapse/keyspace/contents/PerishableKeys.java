package dev.lapse.keyspace.contents;

import dev.lapse.bytes.Bytes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one database whose fields have deadlines, in the order of their first. Such a key's record holds its
 * effective deadline, so its own is kept here.
 */
public final class PerishableKeys {
    static final int HEAP_BYTES_PER_KEY = 176;

    public record Item(Bytes key, long firstFieldDeadline, long keyDeadline, boolean local) {}

    private static final Comparator<Item> BY_DEADLINE =
            Comparator.comparingLong(Item::firstFieldDeadline).thenComparing(Item::key);

    private final Map<Bytes, Item> byKey = new HashMap<>();
    private final TreeSet<Item> replicated = new TreeSet<>(BY_DEADLINE);
    private final TreeSet<Item> local = new TreeSet<>(BY_DEADLINE);

    public boolean isEmpty() {
        return byKey.isEmpty();
    }

    @Nullable
    public Item get(Bytes key) {
        return byKey.get(key);
    }

    void add(Item item) {
        byKey.put(item.key(), item);
        (item.local() ? local : replicated).add(item);
    }

    void remove(Bytes key) {
        Item item = byKey.isEmpty() ? null : byKey.remove(key);
        if (item != null) {
            (item.local() ? local : replicated).remove(item);
        }
    }

    @Nullable
    public Item first(boolean localOnly) {
        Item first = local.isEmpty() ? null : local.first();
        if (localOnly || replicated.isEmpty()) {
            return first;
        }
        return first != null && BY_DEADLINE.compare(first, replicated.first()) < 0 ? first : replicated.first();
    }
}
