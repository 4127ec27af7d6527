package dev.lapse.value.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.ElementIndex;
import dev.lapse.value.layout.ElementTable;
import dev.lapse.value.layout.RowTree;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A large sorted set: a table finds a member's score, and a tree keeps the order. A row of the tree is the score, and
 * the member's {@linkplain ElementIndex#slot slot} in the table.
 */
final class IndexedRanking implements Ranking {
    /** How many members a run of pops prefetches at a time, once the set is too large to stay in the cache. */
    private static final int LOOK_AHEAD = 32;

    private final ElementTable table;
    private final Chunks treeChunks;
    private final RowTree tree;
    private int popsUntilPrefetch;

    IndexedRanking(ChunkPool pool) {
        table = new ElementTable(pool);
        treeChunks = new Chunks(pool);
        tree = new RowTree(treeChunks, 2);
    }

    private IndexedRanking(IndexedRanking original, UnaryOperator<Chunks> copier) {
        table = original.table.copy(copier);
        treeChunks = copier.apply(original.treeChunks);
        tree = original.tree.copyIn(treeChunks);
    }

    @Override
    public int size() {
        return table.size();
    }

    @Override
    public double score(Bytes member) {
        int id = table.find(member);
        return id == ElementTable.ABSENT ? Double.NaN : scoreOf(id);
    }

    @Override
    public int rank(Bytes member) {
        int id = table.find(member);
        return id == ElementTable.ABSENT ? SortedSetValue.ABSENT : rankOf(id, member);
    }

    @Override
    public boolean hasRoomFor(Bytes member) {
        return true;
    }

    @Override
    public boolean put(Bytes member, double score) {
        int id = table.find(member);
        boolean added = id == ElementTable.ABSENT;
        if (added) {
            id = table.add(member, Double.doubleToRawLongBits(score), Bytes.EMPTY);
        } else {
            unrank(id, member);
            table.entries.set(id, member, Double.doubleToRawLongBits(score), Bytes.EMPTY);
        }
        tree.insert(isBefore(member, id), ordered(score), ElementIndex.slot(member.hashCode(), id));
        return added;
    }

    @Override
    public boolean remove(Bytes member) {
        int id = table.find(member);
        if (id != ElementTable.ABSENT) {
            unrank(id, member);
            table.remove(id, member.hashCode());
        }
        return id != ElementTable.ABSENT;
    }

    @Override
    public void removeRanks(int from, int to) {
        tree.remove(from, to, (score, slot) -> table.remove(ElementIndex.idOf(slot), ElementIndex.hashOf(slot)));
        if (from == 0 && size() > ElementTable.CACHED_ENTRIES && --popsUntilPrefetch <= 0) {
            // A queue is popped again and again, and its next members lie anywhere in memory.
            long[] slots = new long[LOOK_AHEAD];
            RowTree.Row first = tree.row(0);
            int count = Math.min(LOOK_AHEAD, first.rowsInLeaf());
            for (int i = 0; i < count; i++) {
                slots[i] = first.later(i).get(1);
            }
            table.prefetchSlots(slots, count);
            popsUntilPrefetch = count;
        }
    }

    @Override
    public int countBelow(double score, boolean inclusive) {
        return tree.countBefore(ordered(score), slot -> inclusive);
    }

    @Override
    public int countWhile(Predicate<Bytes> prefix) {
        return tree.countWhile((score, slot) -> prefix.test(table.entries.key(ElementIndex.idOf(slot))));
    }

    @Override
    public void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
        tree.forEach(from, to, descending, (score, slot) -> visit(ElementIndex.idOf(slot), visitor));
    }

    @Override
    public long scan(long cursor, long count, ObjDoubleConsumer<Bytes> visitor) {
        return table.scan(cursor, count, id -> visit(id, visitor));
    }

    @Override
    public Walk walk() {
        treeChunks.passAll();
        return table.walk();
    }

    @Override
    public @Nullable Bytes packed() {
        return null;
    }

    @Override
    public void prefetch(int[] elementHashes, int count) {
        table.prefetch(elementHashes, count);
    }

    @Override
    public long memoryBytes() {
        return table.memoryBytes() + RowTree.OBJECT_BYTES + treeChunks.memoryBytes();
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        table.forEachChunks(visitor);
        visitor.accept(treeChunks);
    }

    @Override
    public IndexedRanking copy(UnaryOperator<Chunks> copier) {
        return new IndexedRanking(this, copier);
    }

    private void unrank(int id, Bytes member) {
        if (!tree.tryToRemove(ordered(scoreOf(id)), ElementIndex.slot(member.hashCode(), id))) {
            tree.remove(rankOf(id, member));
        }
    }

    private int rankOf(int id, Bytes member) {
        return tree.countBefore(ordered(scoreOf(id)), isBefore(member, id));
    }

    private LongPredicate isBefore(Bytes member, int id) {
        return slot -> ElementIndex.idOf(slot) != id && table.entries.hasKeyBefore(ElementIndex.idOf(slot), member);
    }

    private void visit(int id, ObjDoubleConsumer<Bytes> visitor) {
        table.entries.visitKeyAndNumber(id, (member, bits) -> visitor.accept(member, Double.longBitsToDouble(bits)));
    }

    private double scoreOf(int id) {
        return Double.longBitsToDouble(table.entries.number(id));
    }

    /** A whole number that compares as the score does. Adding zero makes the two zeros one. */
    private static long ordered(double score) {
        long bits = Double.doubleToRawLongBits(score + 0.0);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }
}
