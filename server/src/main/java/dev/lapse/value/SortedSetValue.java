package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.function.ObjDoubleConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Members ordered by score and then by their bytes. No score is NaN.
 *
 * <p>Every range is a range of ranks, from {@code from} up to but without {@code to}. {@link #countWhile} turns a bound
 * on scores or members into a rank.
 */
public final class SortedSetValue implements Value {
    /** The rank of what is not a member. */
    public static final int ABSENT = -1;

    private static final int OBJECT_BYTES = 48;

    /** A test that holds for the members up to some place in the order, and for none after it. */
    @FunctionalInterface
    public interface Prefix {
        boolean includes(Bytes member, double score);
    }

    private Ranking ranking;

    public SortedSetValue() {
        this(new PackedRanking(new PackedList()));
    }

    private SortedSetValue(Ranking ranking) {
        this.ranking = ranking;
    }

    /** Takes the array over. */
    static SortedSetValue unpack(byte[] packed) {
        return new SortedSetValue(new PackedRanking(new PackedList(packed)));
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
            ranking = IndexedRanking.copyOf(ranking);
        }
        return ranking.put(member, score);
    }

    public boolean remove(Bytes member) {
        return ranking.remove(member);
    }

    public void removeRanks(int from, int to) {
        ranking.removeRanks(from, to);
    }

    public int countWhile(Prefix prefix) {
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
        Sample.forEachIndex(count, size(), random, index -> ranking.visitUnordered(index, visitor));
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
    public String encoding() {
        return ranking instanceof PackedRanking ? "listpack" : "skiplist";
    }

    @Override
    public SortedSetValue copy() {
        return new SortedSetValue(ranking.copy());
    }
}
