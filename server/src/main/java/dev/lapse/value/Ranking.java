package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/** A representation of a sorted set. {@link SortedSetValue} documents the methods that it passes on. */
sealed interface Ranking permits PackedRanking, IndexedRanking {
    int size();

    double score(Bytes member);

    int rank(Bytes member);

    /** Whether {@link #put} of this member would stay within the representation's limits. */
    boolean hasRoomFor(Bytes member);

    boolean put(Bytes member, double score);

    boolean remove(Bytes member);

    void removeRanks(int from, int to);

    int countWhile(SortedSetValue.Prefix prefix);

    void forEach(int from, int to, boolean descending, ObjDoubleConsumer<Bytes> visitor);

    /** Visits the member with this index in some fixed order, which need not be that of rank. */
    void visitUnordered(int index, ObjDoubleConsumer<Bytes> visitor);

    long scan(long cursor, long count, ObjDoubleConsumer<Bytes> visitor);

    @Nullable
    Bytes packed();

    long memoryBytes();

    Ranking copy();

    /** See {@link Value#prefetch}. */
    default void prefetch(int[] elementHashes, int count) {}
}
