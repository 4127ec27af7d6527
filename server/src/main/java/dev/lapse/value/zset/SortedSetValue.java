package dev.lapse.value.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.ChunkPool;
import dev.lapse.store.Chunks;
import dev.lapse.value.Sample;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import dev.lapse.value.layout.PackedList;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Members ordered by score and then by their bytes. No score is NaN.
 *
 * <p>Every range is a range of ranks, from {@code from} up to but without {@code to}. {@link #countBelow} and {@link #countWhile} turn a bound into a rank.
 */
public final class SortedSetValue implements Value {
    /** The rank of what is not a member. */
    public static final int ABSENT = -1;

    private static final int OBJECT_BYTES = 48;

    private final ChunkPool pool;
    private Ranking ranking;

    public SortedSetValue(ChunkPool pool) {
        this(pool, new PackedRanking(new PackedList()));
    }

    private SortedSetValue(ChunkPool pool, Ranking ranking) {
        this.pool = pool;
        this.ranking = ranking;
    }

    /** Takes the array over. */
    public static SortedSetValue unpack(ChunkPool pool, byte[] packed) {
        return new SortedSetValue(pool, new PackedRanking(new PackedList(packed)));
    }

    public int size() {
        return ranking.size();
    }

    /** The member's score, or NaN if it is absent. */
    public double score(Bytes member) {
        return ranking.score(member);
    }

    public double scoreAt(int rank) {
        double[] found = new double[1];
        forEach(rank, rank + 1, false, (member, score) -> found[0] = score);
        return found[0];
    }

    /** How many members come before this one, or {@link #ABSENT}. */
    public int rank(Bytes member) {
        return ranking.rank(member);
    }

    /** Adds the member, which must not look into this set, or changes its score. Tells whether it was added. */
    public boolean put(Bytes member, double score) {
        if (!ranking.hasRoomFor(member)) {
            Ranking large = new IndexedRanking(pool);
            forEach(large::put);
            ranking = large;
        }
        return ranking.put(member, score);
    }

    public boolean remove(Bytes member) {
        return ranking.remove(member);
    }

    public void removeRanks(int from, int to) {
        ranking.removeRanks(from, to);
    }

    /** Counts the members with a lower score and, if inclusive, those with this one. */
    public int countBelow(double score, boolean inclusive) {
        return ranking.countBelow(score, inclusive);
    }

    /** Counts by a test that holds for the members up to some place in the order, and for none after it. */
    public int countWhile(Predicate<Bytes> prefix) {
        return ranking.countWhile(prefix);
    }

    /** Visits every member with its score, in order. */
    public void forEach(ObjDoubleConsumer<Bytes> visitor) {
        forEach(0, size(), false, visitor);
    }

    public void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor) {
        ranking.forEach(from, to, descending, visitor);
    }

    /** Visits {@link Sample#length} random members of a set that is not empty. */
    public void sample(long count, RandomGenerator random, ObjDoubleConsumer<Bytes> visitor) {
        if (count >= size()) {
            forEach(0, size(), true, visitor);
            return;
        }
        Sample.forEachIndex(count, size(), random, rank -> forEach(rank, rank + 1, false, visitor));
    }

    /** Visits about {@code count} members and returns the cursor to go on from. Zero is both the start and the end. */
    public long scan(long cursor, long count, ObjDoubleConsumer<Bytes> visitor) {
        return ranking.scan(cursor, count, visitor);
    }

    @Override
    public boolean isExhausted() {
        return size() == 0;
    }

    @Override
    public @Nullable Bytes packed() {
        return ranking.packed();
    }

    @Override
    public void prefetch(int[] elementHashes, int count) {
        ranking.prefetch(elementHashes, count);
    }

    @Override
    public long memoryBytes() {
        return OBJECT_BYTES + ranking.memoryBytes();
    }

    @Override
    public long elementCount() {
        return size();
    }

    @Override
    public String encoding() {
        return ranking instanceof PackedRanking ? "listpack" : "skiplist";
    }

    @Override
    public void forEachChunks(Consumer<Chunks> visitor) {
        ranking.forEachChunks(visitor);
    }

    @Override
    public SortedSetValue copy(UnaryOperator<Chunks> copier) {
        return new SortedSetValue(pool, ranking.copy(copier));
    }

    public Walk walk() {
        return ranking.walk();
    }
}
