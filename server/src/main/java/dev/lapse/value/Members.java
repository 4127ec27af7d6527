package dev.lapse.value;

import dev.lapse.bytes.Bytes;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One of the forms that a set takes. {@link SetValue} moves on to a roomier one when a member does not fit. */
interface Members {
    int size();

    boolean contains(Bytes member);

    boolean hasRoomFor(Bytes member);

    /** Adds a member for which there is room, unless it is present. */
    boolean add(Bytes member);

    boolean remove(Bytes member);

    Bytes removeAt(int index);

    /** Finds members by index in constant time, until the next change. */
    IntFunction<Bytes> indexed();

    default void forEach(Consumer<Bytes> visitor) {
        IntFunction<Bytes> members = indexed();
        for (int index = 0; index < size(); index++) {
            visitor.accept(members.apply(index));
        }
    }

    /** The small forms are scanned in one call. */
    default long scan(long cursor, long count, Consumer<Bytes> visitor) {
        forEach(visitor);
        return 0;
    }

    @Nullable
    Bytes packed();

    long memoryBytes();

    String encoding();

    Members copy();

    /** See {@link Value#prefetch}. */
    default void prefetch(int[] elementHashes, int count) {}
}
