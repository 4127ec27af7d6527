package dev.lapse.value.zset;

import dev.lapse.bytes.Bytes;
import dev.lapse.store.Chunked;
import dev.lapse.store.Chunks;
import dev.lapse.value.Value;
import dev.lapse.value.Walk;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A representation of a sorted set. {@link SortedSetValue} documents the methods that it passes on. */
sealed interface Ranking extends Chunked permits PackedRanking, IndexedRanking {
    int size();

    double score(Bytes member);

    int rank(Bytes member);

    /** Whether {@link #put} of this member would stay within the representation's limits. */
    boolean hasRoomFor(Bytes member);

    boolean put(Bytes member, double score);

    boolean remove(Bytes member);

    void removeRanks(int from, int to);

    int countBelow(double score, boolean inclusive);

    int countWhile(Predicate<Bytes> prefix);

    void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor);

    Walk walk();

    long scan(long cursor, long count, ObjDoubleConsumer<Bytes> visitor);

    @Nullable
    Bytes packed();

    Ranking copy(UnaryOperator<Chunks> copier);

    /** See {@link Value#prefetch}. */
    default void prefetch(int[] elementHashes, int count) {}
}
