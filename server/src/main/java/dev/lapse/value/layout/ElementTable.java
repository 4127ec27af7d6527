package dev.lapse.value.layout;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Sample;
import dev.lapse.value.Walk;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A hash table in chunks: {@link Entries}, and the {@link ElementIndex} that finds one by its key. */
public final class ElementTable {
    public static final int ABSENT = -1;

    /** A larger table does not stay in the cache. */
    public static final int CACHED_ENTRIES = 4096;

    private static final int OBJECT_BYTES = 32;
    private static final int DRAWS_AHEAD = 48;

    /** For reading, and for changes that leave the keys as they are. */
    public final Entries entries;

    private final ElementIndex index;
    /** Random slots that were drawn and prefetched ahead, in a run of pops. A new entry must have its chance, and ends the run. */
    private long @Nullable [] drawn;

    private int drawnCount;
    private int popsInARow;

    public ElementTable(ChunkPool pool) {
        this(new Entries(pool), new ElementIndex(pool));
    }

    private ElementTable(Entries entries, ElementIndex index) {
        this.entries = entries;
        this.index = index;
    }

    public int size() {
        return entries.size();
    }

    /** The id of the key's entry, or {@link #ABSENT}. */
    public int find(Bytes key) {
        return index.find(key, entries);
    }

    /** Adds the entry of a key that is absent, and returns its id. */
    public int add(Bytes key, long number, Bytes value) {
        drawnCount = 0;
        popsInARow = 0;
        int id = entries.add(key, number, value);
        index.add(ElementIndex.slot(key.hashCode(), id));
        return id;
    }

    public void remove(int id, int keyHash) {
        index.remove(ElementIndex.slot(keyHash, id));
        entries.remove(id);
    }

    /** Removes any entry, each with the same chance, and returns its key. */
    public Bytes removeRandom(RandomGenerator random) {
        long slot =
                size() > CACHED_ENTRIES && ++popsInARow > DRAWS_AHEAD ? nextDrawn(random) : index.randomSlot(random);
        Bytes key = entries.key(ElementIndex.idOf(slot));
        remove(ElementIndex.idOf(slot), ElementIndex.hashOf(slot));
        return key;
    }

    public int randomId(RandomGenerator random) {
        return ElementIndex.idOf(index.randomSlot(random));
    }

    /** Visits {@link Sample#length} random ids. */
    public void sample(long count, RandomGenerator random, IntConsumer visitor) {
        Sample.forEachId(count, size(), random, () -> randomId(random), () -> ids().toArray(), visitor);
    }

    /** In the order of insertion, as long as nothing has been removed. */
    public IntStream ids() {
        IdSet ids = entries.ids();
        return IntStream.iterate(ids.next(0), id -> id != IdSet.NONE, id -> ids.next(id + 1));
    }

    /**
     * Visits {@code count} ids and returns the cursor to go on from, which is the next id. Zero is both the start and
     * the end. A table that Redis would keep packed is visited whole, as it is there.
     */
    public long scan(long cursor, long count, IntConsumer visitor) {
        boolean whole = size() <= PackedList.MAX_ENTRIES;
        IdSet ids = entries.ids();
        int id = ids.next(whole || cursor != (cursor & Integer.MAX_VALUE) ? 0 : (int) cursor);
        for (long left = whole ? size() : count; left > 0 && id != IdSet.NONE; left--) {
            visitor.accept(id);
            id = ids.next(id + 1);
        }
        return Math.max(0, id);
    }

    /** Pulls the slots and the entries of these keys into the cache. It overwrites the hashes. */
    public void prefetch(int[] hashes, int count) {
        for (int i = 0; i < count; i++) {
            index.wantHomeOf(hashes[i]);
        }
        index.chunks.prefetch();
        int found = 0;
        for (int i = 0; i < count; i++) {
            int id = index.candidate(hashes[i]);
            if (id != ABSENT) {
                hashes[found++] = id;
            }
        }
        entries.prefetch(hashes, found);
    }

    /** The same for entries whose {@linkplain ElementIndex#slot slots} are known. */
    public void prefetchSlots(long[] slots, int count) {
        int[] ids = new int[count];
        for (int i = 0; i < count; i++) {
            index.wantHomeOf(ElementIndex.hashOf(slots[i]));
            ids[i] = ElementIndex.idOf(slots[i]);
        }
        entries.prefetch(ids, count);
    }

    public Walk walk() {
        index.chunks.passAll();
        return entries.walk();
    }

    public void forEachChunks(Consumer<Chunks> visitor) {
        visitor.accept(entries.chunks);
        visitor.accept(index.chunks);
    }

    public long memoryBytes() {
        return OBJECT_BYTES + entries.memoryBytes() + index.memoryBytes();
    }

    public ElementTable copy(UnaryOperator<Chunks> copier) {
        return new ElementTable(entries.copy(copier), index.copy(copier));
    }

    private long nextDrawn(RandomGenerator random) {
        if (drawn == null) {
            drawn = new long[DRAWS_AHEAD];
        }
        while (true) {
            if (drawnCount == 0) {
                drawnCount = index.drawSlots(random, drawn);
                prefetchSlots(drawn, drawnCount);
            } else if (entries.ids().contains(ElementIndex.idOf(drawn[--drawnCount]))) {
                return drawn[drawnCount];
            }
        }
    }
}
