package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A large sorted set: a table finds a member's score, and a tree keeps the order. Both hold the same entry, an array of
 * the member and then its score, which is a member's only object.
 */
final class IndexedRanking implements Ranking {
    private static final VarHandle DOUBLE =
            MethodHandles.byteArrayViewVarHandle(double[].class, ByteOrder.nativeOrder());

    private final ElementTable table = new ElementTable();
    private final ScoreTree tree = new ScoreTree();

    static IndexedRanking copyOf(Ranking source) {
        IndexedRanking copy = new IndexedRanking();
        source.forEach(0, source.size(), false, copy::put);
        return copy;
    }

    @Override
    public int size() {
        return table.size();
    }

    @Override
    public double score(Bytes member) {
        int index = table.find(member);
        return index == ElementTable.ABSENT ? Double.NaN : scoreOf(table.get(index));
    }

    @Override
    public int rank(Bytes member) {
        int index = table.find(member);
        return index == ElementTable.ABSENT ? SortedSetValue.ABSENT : rankOf(table.get(index));
    }

    @Override
    public boolean hasRoomFor(Bytes member) {
        return true;
    }

    @Override
    public boolean put(Bytes member, double score) {
        int index = table.find(member);
        byte[] entry;
        if (index == ElementTable.ABSENT) {
            entry = Element.create(member, Double.BYTES);
            table.add(member, entry);
        } else {
            entry = table.get(index);
            unrank(entry);
        }
        DOUBLE.set(entry, entry.length - Double.BYTES, score);
        tree.insert(score, entry);
        return index == ElementTable.ABSENT;
    }

    @Override
    public boolean remove(Bytes member) {
        int index = table.find(member);
        if (index != ElementTable.ABSENT) {
            unrank(table.remove(index));
        }
        return index != ElementTable.ABSENT;
    }

    @Override
    public void removeRanks(int from, int to) {
        tree.remove(from, to, entry -> table.remove(Element.key(entry)));
        if (from == 0 && table.wantsLookAhead()) {
            // A queue is popped again and again, and its next members lie anywhere in memory.
            List<byte[]> next = new ArrayList<>(ElementTable.LOOK_AHEAD);
            tree.forEach(0, ElementTable.LOOK_AHEAD, false, (member, score) -> next.add(member.array()));
            table.prefetch(next.toArray(byte[][]::new));
        }
    }

    @Override
    public int countWhile(SortedSetValue.Prefix prefix) {
        return tree.countWhile(prefix);
    }

    @Override
    public void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
        tree.forEach(from, to, descending, visitor);
    }

    @Override
    public void visitUnordered(int index, ObjDoubleConsumer<Bytes> visitor) {
        visit(table.get(index), visitor);
    }

    @Override
    public long scan(long cursor, long count, ObjDoubleConsumer<Bytes> visitor) {
        return table.scan(cursor, count, entry -> visit(entry, visitor));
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
        return table.memoryBytes() + tree.memoryBytes();
    }

    @Override
    public IndexedRanking copy() {
        return copyOf(this);
    }

    private void unrank(byte[] entry) {
        int rank = rankOf(entry);
        tree.remove(rank, rank + 1, removed -> {});
    }

    private int rankOf(byte[] entry) {
        return tree.rank(scoreOf(entry), entry);
    }

    private static void visit(byte[] entry, ObjDoubleConsumer<Bytes> visitor) {
        visitor.accept(Element.key(entry), scoreOf(entry));
    }

    private static double scoreOf(byte[] entry) {
        return (double) DOUBLE.get(entry, entry.length - Double.BYTES);
    }
}
